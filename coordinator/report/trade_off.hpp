// What the runs of a sweep add up to: accuracy at each budget, the budget that suffices, and the bill.
#pragma once

#include <span>

#include "coordinator/report/results.hpp"

namespace hanse {

inline constexpr Metric kHeadline = Metric::average_precision;
inline constexpr double kShareToKeep = 0.95;

/// The repeats at one ε. Each estimate is their mean, and its intervals span their lowest and highest figures.
struct Budget {
  double epsilon = 0;
  Measurement pooled;
  std::vector<Measurement> banks;
  const RunResult* typical = nullptr;  // The repeat with the median headline score.

  double score() const { return pooled.metrics[kHeadline]; }
  bool derived() const { return typical->outcome.derived; }
};

struct TradeOff {
  explicit TradeOff(const Method& of);

  const Method& method;
  std::vector<Budget> budgets;  // By rising ε.
  double pooled_score = kUndefined;
  std::optional<Measurement> alone;       // The mean of the banks' own models, each on all banks' test rows.
  std::optional<std::size_t> sufficient;  // The first budget that keeps kShareToKeep of the pooled score.

  /// The budget that the report details: the sufficient one, or else the largest.
  const Budget& featured() const { return budgets.at(sufficient.value_or(budgets.size() - 1)); }
  /// The conclusion, in one sentence.
  std::string verdict() const;
};

/// Such as "logistic, sharing gradients, Laplace noise".
std::string describe(const Recipe& recipe);

/// What queries cost each bank, as ε. A unit is in one fold, so the cost is that of the dearest fold.
struct Bill {
  Bill(std::span<const Spending> spending, double gaussian_delta);

  PerFold<double> folds{};
  double epsilon = 0;
  double delta = 0;  // Zero unless a query had Gaussian noise.

  /// Such as "ε = 1" or "ε = 1, δ = 1e-08".
  std::string text() const;
};

}  // namespace hanse
