// One supervised fit on a bank's own rows: a sampling method, a classifier, and the way back to the true fraud rate.
#pragma once

#include <map>
#include <optional>

#include "common/base/stopwatch.hpp"
#include "common/learn/plan.hpp"
#include "participant/local/ensembles.hpp"
#include "participant/local/linear.hpp"

namespace hanse {

inline constexpr std::size_t kSampleRows = 20'000;  // The default for uniform, mVc and mMSE.

/// What the linear and quadratic models read: each number as it is, or bent to the data.
enum class Shaping : std::uint8_t { curved, plain };

struct Task {
  ModelKind model = ModelKind::logistic;
  Sampling sampling = Sampling::none;
  std::size_t sample_size = 0;  // Zero for the method's default.
  bool exact = false;           // Otherwise a linear fit stops at an informative subsample of a large table.
  bool member = false;          // One of many in an average, so it has fewer trees.
  Boosting boosting;
  double stiffness = 1;          // Multiplies a linear model's ridge.
  std::span<const float> guide;  // The rows' log-odds under a similar model, where they are already known.
};

/// The task for more rows and no validation rows, with as many trees as it gave this scorer.
Task repeating(Task task, const Scorer& scorer);

/// Between fits it keeps its columns and its last solutions, so that similar rows are quick to fit again.
class Learner {
 public:
  /// Its features come from these examples. They and the schema must outlive it.
  Learner(const Examples& examples, const Schema& schema, Shaping columns, std::uint64_t seed);

  /// Without both classes, the model is flat.
  Scorer fit(const Examples& examples, const Task& task);
  /// LDA or QDA, from class_products() on the basis's features.
  Scorer fit(ModelKind kind, std::vector<double> products);

  const Basis& basis(ModelKind kind = ModelKind::logistic);
  /// Of the last fit, if it was an exact logistic regression on plain columns and real rows at their true rate.
  const std::vector<Coefficient>& coefficients() const { return coefficients_; }
  Seconds sampling_seconds() const { return sampling_seconds_; }

 private:
  Subsample sample(const Examples& examples, const Task& task);
  Scorer classify(const Examples& examples, const Task& task);
  Scorer solve(const Examples& examples, const Task& task);

  Examples examples_;
  const Schema* schema_;
  Shaping columns_;
  std::vector<Input> inputs_;
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
  std::array<std::optional<Basis>, 2> bases_;  // The second is for LDA and QDA.
  std::map<ModelKind, std::vector<double>> solutions_;
  std::vector<Coefficient> coefficients_;
  Seconds sampling_seconds_;
};

}  // namespace hanse
