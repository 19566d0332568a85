// Linear and quadratic discriminant analysis, from each class's sums of products.
#pragma once

#include <span>
#include <vector>

#include "common/learn/plan.hpp"
#include "common/model/scorer.hpp"

namespace hanse {

struct ClassSums {
  std::vector<double> products;  // As a Moments query with products returns them.
  double genuine_rate = 1;       // The share of the genuine rows that they hold.
  double deviation = 0;          // Of the noise in each.
  std::vector<double> gaps;      // Under noise, a better estimate of the frauds' mean less the genuine rows'.
};

struct Discriminant {
  Scorer scorer;        // The log of the ratio of the two Gaussian densities, with no prior.
  double distance = 0;  // The squared Mahalanobis distance between the means.
};

/// `kind` is lda or qda. Directions in which no row varies are left out, and a class that has too few rows, or too
/// much noise, for a covariance of its own borrows from the pooled one. So the scorer is finite for any sums.
Discriminant fit_discriminant(ModelKind kind, std::span<const Feature> features, const ClassSums& sums);

}  // namespace hanse
