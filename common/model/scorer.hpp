// The functions from a row to its log-odds of fraud.
#pragma once

#include <cmath>
#include <span>

#include "common/model/rows.hpp"

namespace hanse {

struct Scorer {};

/// Writes each row's log-odds, which is always finite. It uses one thread, so callers divide large tables.
void score(const Scorer& scorer, const Rows& rows, std::span<float> log_odds);

inline double probability(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

/// probability() of many rows with vector instructions, to single precision.
void probabilities(std::span<const float> log_odds, std::span<float> out);

}  // namespace hanse
