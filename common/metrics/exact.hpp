// Exact metrics of scored rows, with ties as scikit-learn treats them and without sorting the rows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/metrics/ranking.hpp"

namespace hanse {

struct Fraud {
  std::uint32_t row = 0;
  float value = 0;
};

/// One bank's labelled rows. Those that are not among the frauds are genuine.
struct ScoredRows {
  std::span<const float> scores;  // Finite.
  std::span<const Fraud> frauds;
};

/// The scores are log-odds, and a row is flagged where its probability is at least `threshold`.
Evaluation evaluate_log_odds(std::span<const ScoredRows> banks, double threshold, double alert_rate);

/// For a score on any scale, none of it NaN. There is a Brier score only where every score could be a probability.
Metrics evaluate_scores(std::span<const double> scores, std::span<const Fraud> frauds, const Decisions& decisions);

}  // namespace hanse
