// Trains one model from answers alone. The federation, a bank by itself and the tests all run this code.
#pragma once

#include <optional>

#include "common/learn/logistic.hpp"

namespace hanse {

/// What comes before the last release, and so can be paid for once in a sweep.
struct Groundwork {
  Scaling scaling;
  std::optional<Logistic> pilot;   // Where banks share coefficients.
  std::optional<Query> local_fit;  // Likewise.
};

struct Trained {
  Scorer scorer;
  double threshold = 0.5;
  Counts counts;
};

/// The share of the smallest budget that a sweep sets aside for its groundwork.
double groundwork_share(const Recipe& recipe);

/// Whether all that a run adds to the groundwork comes from one release.
bool releases_once(const Recipe& recipe);

/// Spends up to `share` of the budget. `later` is the budget that the rest of a typical run will have, in the same
/// terms.
Groundwork lay_groundwork(Inquiry& inquiry, const Schema& schema, const Recipe& recipe, double share, double later);

/// Spends the rest of the training and validation budgets, on groundwork of its own unless it is given one.
Trained train(Inquiry& inquiry, const Schema& schema, const Recipe& recipe, const Groundwork* shared = nullptr);

}  // namespace hanse
