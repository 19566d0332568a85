#include "common/learn/svm.hpp"

#include <algorithm>

#include "common/learn/calibration.hpp"

namespace hanse {
namespace {

struct Line {
  double slope = 0;
  double shift = 0;
  double inside = 0;  // The rows inside the margin.
};

/// Least squares over the rows inside the margin, which is a Newton step for the squared hinge.
Line refit(const Line& line, const ScoreHistogram& histogram) {
  const std::vector<double>& edges = histogram.edges;
  double n = 1e-3;
  double sx = 0;
  double sxx = 1e-3;
  double sy = 0;
  double sxy = 0;
  for (std::size_t cell = 0; cell <= edges.size(); ++cell) {
    const double x = edges[0] + (static_cast<double>(cell) - 0.5) * (edges[1] - edges[0]);
    for (const auto& [sign, rows] : {std::pair(-1, histogram.genuine[cell]), {1, histogram.fraud[cell]}}) {
      if (rows < 1.5 * std::sqrt(histogram.variance) || sign * (line.slope * x + line.shift) >= kHingeMargin) continue;
      n += rows;
      sx += rows * x;
      sxx += rows * x * x;
      sy += rows * sign * kHingeMargin;
      sxy += rows * sign * kHingeMargin * x;
    }
  }
  const double slope = std::clamp((n * sxy - sx * sy) / (n * sxx - sx * sx), 0.02, 1.5);
  return {slope, (sy - slope * sx) / n, n};
}

}  // namespace

void switch_to_hinge(Logistic& fit, Inquiry& inquiry, double share) {
  const double base = logit(fit.counts.rate());
  const std::vector<float> edges = score_edges(std::min(base, 0.0) - 4, std::max(base, 0.0) + 5, fit.counts.frauds / 2,
                                               inquiry.deviation(share, {}));
  const Estimate answer = inquiry.ask(score_query(fit.scorer(), edges, Fold::train, Purpose::training), share);
  const ScoreHistogram histogram = score_histogram(edges, answer.sum, answer.variance);
  Line line;
  for (int round = 0; round < 40; ++round) {  // Half steps, since whole cells enter and leave the margin.
    const Line next = refit(line, histogram);
    line = {(line.slope + next.slope) / 2, (line.shift + next.shift) / 2, next.inside};
  }
  for (double& coefficient : fit.theta) coefficient *= line.slope;
  fit.theta[0] += line.shift;
  fit.curvature = std::max({line.inside, std::min(fit.counts.frauds, fit.counts.genuine), 1.0}) / 4;
  fit.loss = Loss::squared_hinge;
  fit.ridge = kSvmRidge;
}

Scorer rough_log_odds(const Logistic& svm) {
  return rescaled(svm.scorer(), std::max(1.0, std::abs(logit(svm.counts.rate())) / (1.3 * kHingeMargin)), 0);
}

}  // namespace hanse
