// Chooses a model's features from released statistics, and turns coefficients on them into a scorer.
#pragma once

#include <span>
#include <vector>

#include "common/learn/scaling.hpp"

namespace hanse {

/// A feature whose mean over the genuine rows is zero.
struct Candidate {
  Feature feature;
  double gap = 0;       // Its mean over the frauds.
  double evidence = 0;  // For a weight of evidence, the coefficient that makes it a log-likelihood ratio. Else zero.
};

/// A number on a scale that is linear near its centre and logarithmic far out, with unit variance.
Feature scaled_number(std::uint32_t input, const Ruler& ruler);

/// An input's cells, one for each value of its features.
Axis axis_of(std::uint32_t input, std::span<const Input> inputs, const Scaling& scaling);

/// Asks for each class's histogram of the `chosen` inputs. Each category gives its weight of evidence. Each number
/// gives its scaled self and, where the noise allows, its weight of evidence too. The strongest come first.
std::vector<Candidate> learn_features(Inquiry& inquiry, double share, std::span<const Input> inputs,
                                      std::span<const std::uint32_t> chosen, const Scaling& scaling);

/// θ₀ + Σ θⱼ · featureⱼ, with the features of one input merged into one term.
Scorer linear_scorer(std::span<const Feature> features, std::span<const double> theta);

}  // namespace hanse
