// Gradient-boosted trees and random forests on a bank's own rows.
#pragma once

#include "participant/local/examples.hpp"

namespace hanse {

inline constexpr double kChance = 2;  // A difference in log-likelihood that shows nothing.

struct Boosting {
  int trees = 200;
  int least_trees = 20;  // Unlucky validation rows must not leave a flat model.
  int depth = 5;
  double rate = 0.1;
  const Scorer* start = nullptr;  // The trees correct this model, and may split on its score.
  Examples validation;            // With any rows, the last trees go if they harm both likelihood and ranking.
};

/// A Sum whose last part is the trees. The examples hold both classes, here and below.
Scorer fit_boosted(const Examples& examples, std::span<const Input> inputs, const Boosting& boosting,
                   std::uint64_t seed);

/// How many trees such a scorer has.
int count_trees(const Scorer& boosted);

struct Forest {
  int trees = 100;
  int depth = 40;
};

Scorer fit_forest(const Examples& examples, std::span<const Input> inputs, const Forest& options, std::uint64_t seed);

}  // namespace hanse
