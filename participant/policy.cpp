#include "participant/policy.hpp"

#include "common/base/settings_file.hpp"

namespace hanse {
namespace {

Epsilon epsilon_of(const Settings& table, std::string_view key, double value) {
  if (!(value >= kLeastEpsilon.value() && value <= kMostEpsilon)) {
    table.reject(key, fmt::format("is {}: give an epsilon from {} to {}", value, kLeastEpsilon.value(), kMostEpsilon));
  }
  return to_epsilon(value);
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
  return policy;
}

}  // namespace hanse
