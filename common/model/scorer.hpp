// The functions from a row to its log-odds of fraud.
#pragma once

#include <cmath>
#include <span>
#include <variant>
#include <vector>

#include "common/model/feature.hpp"
#include "common/model/trees.hpp"

namespace hanse {

struct Scorer;

/// A scorecard: a linear model with its coefficients folded into its features.
struct Additive {
  float intercept = 0;
  std::vector<Feature> terms;
};

inline constexpr std::size_t kMostQuadraticWidth = 256;

/// xᵀAx, where x is a one and then the features.
struct Quadratic {
  std::vector<Feature> features;
  std::vector<float> matrix;  // A, row by row.
};

/// intercept + Σ weight · log-odds. With one part, it calibrates that part.
struct Sum {
  float intercept = 0;
  std::vector<float> weights;
  std::vector<Scorer> parts;
};

/// The mean of the parts' probabilities.
struct Average {
  std::vector<Scorer> parts;
};

/// A row under a stage's cut is dropped there, and scores below every row that went further.
struct Cascade {
  std::vector<float> cuts;  // In log-odds, one for each part but the last.
  std::vector<Scorer> parts;
};

/// The sum of the trees' leaves. Their columns are these inputs and then the log-odds of each part, so a tree can split
/// on a ranking of a category's levels, or on another model's score.
struct Trees {
  std::vector<std::uint32_t> inputs;
  std::vector<Tree> trees;
  bool shares = false;  // The sum is a probability, as in a forest, and not log-odds.
  std::vector<Scorer> parts;
};

struct Scorer {
  std::variant<Additive, Sum, Average, Cascade, Trees, Quadratic> form;
};

inline constexpr int kDeepestScorer = 8;

void check(const Scorer& scorer, std::span<const Input> inputs);

/// The scorer whose log-odds are slope · log-odds + shift.
Scorer rescaled(Scorer scorer, double slope, double shift);

/// Writes each row's log-odds, which is always finite. It uses one thread, so callers divide large tables.
void score(const Scorer& scorer, const Rows& rows, std::span<float> log_odds);

inline double probability(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }
inline double logit(double probability) { return std::log(probability / (1 - probability)); }

/// probability() of many rows with vector instructions, to single precision.
void probabilities(std::span<const float> log_odds, std::span<float> out);

}  // namespace hanse
