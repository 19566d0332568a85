#include "coordinator/aggregation.hpp"

#include <algorithm>

#include "common/crypto/certificate.hpp"
#include "common/learn/inquiry.hpp"

namespace hanse {

void allow_for_retries(Offer& offer) {
  for (RunLimit limit : std::vector(offer.runs)) {
    Cost& test = limit.most[std::to_underlying(Fold::test)];
    test = share_of(test, 0);
    offer.runs.push_back({limit.run + kRetryRuns, limit.most});
  }
}

void check_pins(std::span<const Pledge> pledges) {
  for (const Pledge& shown : pledges) {
    const Pin pin = pin_of(shown.key.bank, parse_chain(shown.key.chain).front());
    for (const Pledge& judge : pledges) {
      if (std::ranges::contains(judge.peers.banks, pin)) continue;
      fail(
          "the policy of {} does not pin the key of {}, which is {}: have it pinned, or leave one of them out of "
          "`banks`",
          judge.key.bank, pin.bank, pin.key);
    }
  }
}

Masking masking_for(std::span<const Pledge> pledges, std::uint32_t attempt) {
  Masking masking{.attempt = attempt, .honest = static_cast<std::uint32_t>(pledges.size())};
  for (const Pledge& pledge : pledges) {
    masking.roster.push_back(pledge.key);
    masking.honest = std::min(masking.honest, pledge.peers.honest_among(pledges.size()));
  }
  std::ranges::sort(masking.roster, {}, &MaskKey::bank);
  return masking;
}

std::vector<Answer> add_up(std::vector<BankAnswers> banks) {
  const auto wrapping = [](std::uint64_t one, std::uint64_t other) { return static_cast<std::int64_t>(one + other); };
  std::vector<Answer> sums = std::move(banks.front().answers);
  for (const BankAnswers& bank : std::span(banks).subspan(1)) {
    for (std::size_t q = 0; q < sums.size(); ++q) {
      std::ranges::transform(sums[q].values, bank.answers[q].values, sums[q].values.begin(), wrapping);
    }
  }
  return sums;
}

}  // namespace hanse
