// The coordinator's part in secure aggregation: it sets each round's masking, and adds up answers that it cannot read.
#pragma once

#include <span>
#include <vector>

#include "common/protocol/masking.hpp"
#include "coordinator/sweep.hpp"

namespace hanse {

/// A masked query that is asked again is charged to its run's number plus this.
inline constexpr std::uint32_t kRetryRuns = 1'000'000;

/// Lets each run pay a second time for its training and validation, should a drop-out leave masks that never cancel.
void allow_for_retries(Offer& offer);

/// Refuses banks that would refuse each other's keys, so that none of them pays for a round first.
void check_pins(std::span<const Pledge> pledges);

/// The banks' keys, with the fewest that any of them assumes honest in this roster.
Masking masking_for(std::span<const Pledge> pledges, std::uint32_t attempt);

/// The sums modulo 2⁶⁴ over a whole roster, in which the masks cancel.
std::vector<Answer> add_up(std::vector<BankAnswers> banks);

}  // namespace hanse
