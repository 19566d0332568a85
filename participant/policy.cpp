#include "participant/policy.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "common/base/settings_file.hpp"
#include "common/privacy/noise_share.hpp"

namespace hanse {
namespace {

Epsilon epsilon_of(const Settings& table, std::string_view key, double value) {
  if (!(value >= kLeastEpsilon.value() && value <= kMostEpsilon)) {
    table.reject(key, fmt::format("is {}: give an epsilon from {} to {}", value, kLeastEpsilon.value(), kMostEpsilon));
  }
  return to_epsilon(value);
}

Peers read_peers(const Settings& table) {
  if (table.keys().empty()) return {};
  Peers peers{.honest = table.require<std::uint32_t>("honest")};
  const Settings banks = table.table("banks");
  for (const std::string& bank : banks.keys()) {
    const std::string key = boost::to_lower_copy(banks.require<std::string>(bank));
    if (key.size() != 64 || key.find_first_not_of("0123456789abcdef") != std::string::npos) {
      banks.reject(bank, "is not a key's fingerprint: give the 64 characters of the line `key` in `hanse certs show`");
    }
    if (std::ranges::contains(peers.banks, key, &Pin::key)) banks.reject(bank, "has the same key as another bank");
    peers.banks.push_back({bank, key});
  }
  if (peers.banks.size() < 2 || peers.banks.size() > kMostShares) {
    table.reject("banks", fmt::format("must pin the keys of 2 to {} banks, this one among them", kMostShares));
  }
  if (peers.honest < 1 || peers.honest > peers.banks.size()) {
    table.reject("honest",
                 fmt::format("is {}: give 1 to {}, the number of pinned banks", peers.honest, peers.banks.size()));
  }
  return peers;
}

}  // namespace

std::vector<QueryKind> Policy::every_query_kind() {
  std::vector<QueryKind> kinds(kNames<QueryKind>.size());
  for (std::size_t index = 0; index < kinds.size(); ++index) kinds[index] = static_cast<QueryKind>(index);
  return kinds;
}

Policy read_policy(const Settings& table) {
  const auto budget = table.find<double>("budget");
  if (!budget) table.reject("budget", "is missing: set the epsilon that this bank may spend in all, such as 8");
  Policy policy{.budget = epsilon_of(table, "budget", *budget)};
  if (const auto limit = table.find<double>("job_limit")) policy.job_limit = epsilon_of(table, "job_limit", *limit);
  table.read("delta", policy.delta);
  if (!(policy.delta >= 0 && policy.delta <= kMostDelta)) {
    table.reject("delta",
                 fmt::format("is {}: give 0, or a small chance such as 1e-8 (at most {})", policy.delta, kMostDelta));
  }
  table.read("queries", policy.queries);
  table.read("approval", policy.approval);
  policy.peers = read_peers(table.table("secure_aggregation"));
  return policy;
}

}  // namespace hanse
