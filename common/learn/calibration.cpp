#include "common/learn/calibration.hpp"

#include <algorithm>

#include "common/learn/customers.hpp"

namespace hanse {
namespace {

struct Cell {
  double log_odds = 0;  // At its middle.
  double low = 0;
  double genuine = 0;
  double fraud = 0;

  double rows() const { return genuine + fraud; }
};

// Cells that the noise could have filled by itself are left out.
std::vector<Cell> cells_of(const ScoreHistogram& histogram) {
  const std::vector<double>& edges = histogram.edges;
  const double width = edges[1] - edges[0];
  std::vector<Cell> cells;
  for (std::size_t k = 0; k <= edges.size(); ++k) {
    const double low = k > 0 ? edges[k - 1] : edges[0] - width;
    const Cell cell{low + width / 2, low, histogram.genuine[k], histogram.fraud[k]};
    if (cell.rows() > 1.5 * std::sqrt(2 * histogram.variance)) cells.push_back(cell);
  }
  return cells;
}

// A count with added noise of variance v is close to a Poisson count with v added to it and to its mean.
double log_likelihood(double count, double mean, double variance) {
  return std::max(0.0, count + variance) * std::log(mean + variance + 1e-12) - mean;
}

struct Posterior {
  std::vector<Cell> cells;
  double variance = 0;
  Counts counts;
  double doubt = 1;

  double operator()(double log_slope, double shift) const {
    const double slope = std::exp(log_slope);
    double sum = 0;
    double rows = 0;
    double frauds = 0;
    for (const Cell& cell : cells) {
      const double expected = cell.rows() * probability(slope * cell.log_odds + shift);
      sum += log_likelihood(cell.fraud, expected, variance) +
             log_likelihood(cell.genuine, cell.rows() - expected, variance);
      rows += cell.rows();
      frauds += expected;
    }
    // The training rows' fraud rate is evidence too, and the only evidence where noise hides the validation frauds.
    const double known = counts.rate() * rows;
    const double unsure = known * known * counts.variance / (counts.frauds * counts.frauds) + known + variance + 1;
    return sum - (std::pow(frauds - known, 2) / unsure + std::pow(log_slope / doubt, 2) + std::pow(shift / 3, 2)) / 2;
  }
};

// A pattern search: the surface has two dimensions and need not be concave.
Calibration best_line(const Posterior& posterior) {
  double log_slope = 0;
  double shift = 0;
  double best = posterior(0, 0);
  for (double step = 1; step > 0.002;) {
    const double from_slope = log_slope;
    const double from_shift = shift;
    const double before = best;
    for (const double a : {-0.25, -0.1, 0.0, 0.1, 0.25}) {
      for (const double b : {-1.0, -0.3, 0.0, 0.3, 1.0}) {
        if (const double value = posterior(from_slope + a * step, from_shift + b * step); value > best) {
          std::tie(best, log_slope, shift) = std::tuple(value, from_slope + a * step, from_shift + b * step);
        }
      }
    }
    if (best < before + 1e-3) step /= 3;
  }
  return {.slope = std::exp(log_slope), .shift = shift};
}

// Each cell's frauds are the count where it stands clear of the noise, and otherwise what the line predicts.
void choose_threshold(Calibration& line, std::vector<Cell> cells, double variance) {
  double rows = 0;
  double frauds = 0;
  for (Cell& cell : cells) {
    const double size = cell.rows();
    const double p = probability(line.slope * cell.log_odds + line.shift);
    const double misfit = size * p * (1 - p) * (1 + 0.1 * size * p) + 1e-9;
    cell.fraud = std::clamp(std::lerp(size * p, cell.fraud, misfit / (misfit + variance)), 0.0, size);
    cell.genuine = size - cell.fraud;
    rows += size;
    frauds += cell.fraud;
    line.curvature += size * p * (1 - p);
  }
  line.curvature /= std::max(rows, 1.0);
  double best = 0;
  double flagged = 0;
  double caught = 0;
  for (auto cell = cells.rbegin(); cell != cells.rend(); ++cell) {
    flagged += cell->rows();
    caught += cell->fraud;
    // Noise alone fills some empty cells, and a threshold above every row would flag nothing.
    if (flagged < 3 * std::sqrt(2 * variance * static_cast<double>(cell - cells.rbegin() + 1))) continue;
    if (const double f1 = 2 * caught / (flagged + frauds); f1 > best) {
      best = f1;
      line.threshold = probability(line.slope * cell->low + line.shift);
    }
  }
}

}  // namespace

Query score_query(const Scorer& scorer, std::span<const float> edges, Fold fold, Purpose purpose) {
  return {.purpose = purpose,
          .fold = fold,
          .body = Histogram{.axes = {{.edges = {edges.begin(), edges.end()}}}, .scorer = scorer}};
}

Estimate ask_scores(Inquiry& inquiry, const Query& query, double share) {
  return inquiry.units().clip > 1 ? count_customers_rows(inquiry, query, share) : inquiry.ask(query, share);
}

ScoreHistogram score_histogram(std::span<const float> edges, std::span<const double> counts, double variance) {
  const auto genuine = counts.first(edges.size() + 1);
  const auto fraud = counts.subspan(edges.size() + 2, edges.size() + 1);
  return {{edges.begin(), edges.end()}, {genuine.begin(), genuine.end()}, {fraud.begin(), fraud.end()}, variance};
}

std::vector<float> score_edges(double low, double high, double frauds, double deviation) {
  const auto count = static_cast<int>(std::clamp(2 * frauds / (deviation + 1e-9), 16.0, 46.0));
  std::vector<float> edges(count);
  for (int k = 0; k < count; ++k) edges[k] = static_cast<float>(std::lerp(low, high, k / (count - 1.0)));
  return edges;
}

Calibration fit_calibration(const ScoreHistogram& histogram, const Counts& counts, double doubt) {
  const Posterior posterior{cells_of(histogram), histogram.variance, counts, doubt};
  Calibration line = best_line(posterior);
  line.threshold = counts.rate();  // Where noise hides every cell, the rows above average are flagged.
  choose_threshold(line, posterior.cells, histogram.variance);
  return line;
}

Calibration calibrate(Inquiry& inquiry, double share, const Scorer& scorer, const Counts& counts, double doubt) {
  const double base = logit(counts.rate());
  const std::vector<float> edges =
      score_edges(std::min(base, 0.0) - 5, std::max(base, 0.0) + 3 - std::min(base, 0.0) / 2, counts.frauds / 8,
                  inquiry.deviation(share, {}, Fold::validation));
  const Estimate answer = ask_scores(inquiry, score_query(scorer, edges, Fold::validation, Purpose::threshold), share);
  return fit_calibration(score_histogram(edges, answer.sum, answer.variance), counts, doubt);
}

}  // namespace hanse
