#include "common/metrics/noised.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "common/metrics/ranking.hpp"
#include "common/model/scorer.hpp"

namespace hanse {
namespace {

constexpr int kDraws = 400;
constexpr double kTail = 0.025;
constexpr int kTiersInCell = 16;
constexpr double kOuterWidth = 2;        // In log-odds, taken for the two cells that have no end.
constexpr double kLeastFraudSignal = 3;  // Deviations of its noise by which the fraud count must exceed zero.

/// Counts that are never negative, from the highest cell down. Cutting each count off at zero would invent rows in
/// every empty cell. This fits a rising curve to the running sums instead, so noise of either sign cancels.
std::vector<double> without_negatives(const std::vector<double>& counts) {
  struct Pool {
    double sum;
    double cells;
    double mean() const { return sum / cells; }
  };
  std::vector<Pool> pools;
  double running = 0;
  for (std::size_t k = counts.size(); k-- > 0;) {
    Pool pool{running += counts[k], 1};
    for (; !pools.empty() && pools.back().mean() >= pool.mean(); pools.pop_back()) {
      pool = {pool.sum + pools.back().sum, pool.cells + pools.back().cells};
    }
    pools.push_back(pool);
  }
  std::vector<double> fitted(counts.size());
  std::size_t cell = counts.size();
  double reached = 0;
  for (const Pool& pool : pools) {
    fitted[cell - 1] = std::max(0.0, pool.mean() - reached);
    reached += fitted[cell - 1];
    cell -= static_cast<std::size_t>(pool.cells);
  }
  return fitted;
}

/// What a histogram does not say about the rows inside a cell.
struct Interior {
  double slope = 1;     // Of the log-odds of fraud against the score: one for a calibrated model.
  double centre = 0.5;  // Where the rows lie, from the lower edge to the upper.
};

struct Reading {
  std::vector<Tier> ranking;
  Metrics metrics;
};

Reading read(const ScoreHistogram& histogram, const Interior& interior, double threshold, double alert_rate) {
  const std::vector<double> genuine = without_negatives(histogram.genuine);
  const std::vector<double> fraud = without_negatives(histogram.fraud);
  const std::vector<double>& edges = histogram.edges;
  Reading reading;
  double flagged = 0;
  double squared_error = 0;
  for (std::size_t cell = fraud.size(); cell-- > 0;) {
    const double lower = cell > 0 ? edges[cell - 1] : edges.front() - kOuterWidth;
    const double width = cell < edges.size() ? edges[cell] - lower : kOuterWidth;
    const double rows = genuine[cell] + fraud[cell];
    if (rows <= 0) continue;
    const double p = probability(lower + interior.centre * width);
    squared_error += genuine[cell] * p * p + fraud[cell] * (1 - p) * (1 - p);
    if (probability(lower + width / 2) >= threshold) flagged += rows;
    const double tilt = std::min(1.0, interior.slope * width / 2) * genuine[cell] / rows;
    for (int tier = 0; tier < kTiersInCell; ++tier) {
      const double height = 1 - (2.0 * tier + 1) / kTiersInCell;
      reading.ranking.push_back({rows / kTiersInCell, fraud[cell] * (1 + tilt * height) / kTiersInCell});
    }
  }
  reading.metrics = metrics_of(reading.ranking, {.flagged = flagged, .alert_rate = alert_rate});
  reading.metrics[Metric::brier] = squared_error / reading.metrics[Metric::rows];
  return reading;
}

/// The metrics of histograms that other test rows and other noise might have given.
std::vector<Metrics> redraw(const ScoreHistogram& histogram, double threshold, double alert_rate) {
  std::mt19937_64 bits;
  std::normal_distribution<double> normal;
  std::uniform_real_distribution<double> unit;
  const auto shake = [&](std::vector<double>& counts) {
    // A cell that is empty here need not be empty in other rows, hence the half.
    for (double& count : counts) count += normal(bits) * std::sqrt(histogram.variance + std::max(count, 0.5));
  };
  std::vector<Metrics> draws;
  for (int draw = 0; draw < kDraws; ++draw) {
    ScoreHistogram other = histogram;
    shake(other.genuine);
    shake(other.fraud);
    const Interior interior{.slope = 2 * unit(bits), .centre = 0.25 + unit(bits) / 2};
    draws.push_back(read(other, interior, threshold, alert_rate).metrics);
  }
  return draws;
}

Intervals intervals_around(const Metrics& metrics, const std::vector<Metrics>& draws) {
  Intervals intervals;
  for (const Metric metric : kMetrics) {
    std::vector<double> errors;
    for (const Metrics& draw : draws) {
      if (const double error = std::abs(draw[metric] - metrics[metric]); !std::isnan(error)) errors.push_back(error);
    }
    if (errors.empty()) continue;
    // Noise pushes a draw away from the estimate as it pushed the estimate away from the truth, so the larger side
    // of the draws sets both sides of the interval.
    const auto reach = errors.begin() + static_cast<std::ptrdiff_t>((1 - kTail) * errors.size());
    std::ranges::nth_element(errors, reach);
    intervals.low[metric] = std::max(0.0, metrics[metric] - *reach);
    intervals.high[metric] = is_count(metric) ? metrics[metric] + *reach : std::min(1.0, metrics[metric] + *reach);
  }
  return intervals;
}

bool frauds_are_lost_in_noise(const ScoreHistogram& histogram) {
  const double frauds = std::reduce(histogram.fraud.begin(), histogram.fraud.end());
  return frauds <= kLeastFraudSignal * std::sqrt(histogram.variance * histogram.fraud.size());
}

Measurement estimate(const ScoreHistogram& histogram, double threshold, double alert_rate) {
  using enum Metric;
  const Metrics metrics = read(histogram, {}, threshold, alert_rate).metrics;
  Intervals intervals = intervals_around(metrics, redraw(histogram, threshold, alert_rate));
  if (frauds_are_lost_in_noise(histogram)) {
    for (const Metric metric : {average_precision, roc_auc, alert_recall, recall, precision, f1, g_mean}) {
      intervals.low[metric] = 0;
      intervals.high[metric] = 1;
    }
  }
  return {metrics, intervals};
}

void add(ScoreHistogram& sum, const ScoreHistogram& more) {
  const std::size_t cells = sum.edges.size() + 1;
  if (cells < 2 || more.edges != sum.edges || more.genuine.size() != cells || more.fraud.size() != cells) {
    fail("the banks' score histograms do not have the same cells");
  }
  sum.genuine.resize(cells);
  sum.fraud.resize(cells);
  std::ranges::transform(sum.genuine, more.genuine, sum.genuine.begin(), std::plus());
  std::ranges::transform(sum.fraud, more.fraud, sum.fraud.begin(), std::plus());
  sum.variance += more.variance;
}

}  // namespace

Evaluation evaluate_histograms(std::span<const ScoreHistogram> banks, double threshold, double alert_rate) {
  if (banks.empty()) return {};
  ScoreHistogram pooled{.edges = banks.front().edges};
  Evaluation evaluation;
  for (const ScoreHistogram& bank : banks) {
    add(pooled, bank);
    evaluation.banks.push_back(estimate(bank, threshold, alert_rate));
  }
  evaluation.pooled = estimate(pooled, threshold, alert_rate);
  evaluation.curve = curve_of(read(pooled, {}, threshold, alert_rate).ranking);
  return evaluation;
}

}  // namespace hanse
