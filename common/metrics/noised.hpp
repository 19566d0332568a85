// Metrics estimated from noised score histograms, with intervals for the noise and the sampling error.
#pragma once

#include <span>

#include "common/metrics/metrics.hpp"
#include "common/metrics/score_histogram.hpp"

namespace hanse {

/// The banks' histograms have the same edges. The same histograms always give the same result.
Evaluation evaluate_histograms(std::span<const ScoreHistogram> banks, double threshold, double alert_rate);

}  // namespace hanse
