// Turns a score into a probability at the true fraud rate, and chooses its threshold, on validation rows.
#pragma once

#include "common/learn/scaling.hpp"
#include "common/metrics/score_histogram.hpp"

namespace hanse {

struct Calibration {
  double slope = 1;  // Always positive, so the order of the rows stays.
  double shift = 0;
  double threshold = 0.5;  // The probability at which F1 is highest.
  double curvature = 0;    // The mean of p(1 − p) over the rows.
};

/// The query for each class's counts between these log-odds.
Query score_query(const Scorer& scorer, std::span<const float> edges, Fold fold, Purpose purpose);
/// Asks such a query of the validation or test fold. The answer counts rows, whatever the unit.
Estimate ask_scores(Inquiry& inquiry, const Query& query, double share);
ScoreHistogram score_histogram(std::span<const float> edges, std::span<const double> counts, double variance);

/// Even cells from `low` to `high`: as many as the frauds can fill above this noise.
std::vector<float> score_edges(double low, double high, double frauds, double deviation);

/// Platt scaling from noised counts. `doubt` is how far the slope may be from one beforehand, on a log scale.
Calibration fit_calibration(const ScoreHistogram& histogram, const Counts& counts, double doubt);

/// Asks for the histogram and fits it. The scorer's log-odds should be roughly right already.
Calibration calibrate(Inquiry& inquiry, double share, const Scorer& scorer, const Counts& counts, double doubt);

}  // namespace hanse
