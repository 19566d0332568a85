// Both tails of the logistic function, in double precision.
#pragma once

#include <span>

namespace hanse::simd {

inline constexpr float kSurestLogOdds = 80;

/// Adds each row's probability to `fraud`, and one less it to `genuine`. Log-odds count up to ±kSurestLogOdds.
void add_tails(std::span<const float> log_odds, double* fraud, double* genuine);

}  // namespace hanse::simd
