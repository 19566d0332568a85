// The trainer over a bank's own exact rows.
#pragma once

#include "common/learn/trainer.hpp"
#include "participant/local/learner.hpp"

namespace hanse {

/// A fifth of the labelled rows, or of the customers, set aside. No class is left without a training row.
struct Folds {
  Folds(const Table& table, std::uint64_t seed);

  std::vector<Label> training;  // The table's labels, without those of the validation rows.
  Subsample validation;
};

/// Each class's rows by score, with each fraud's score as an edge.
ScoreHistogram exact_histogram(const Scorer& scorer, const Examples& examples);

class LocalTrainer : public Trainer {
 public:
  /// The table and the learner must outlive it. `task` gives the sampling.
  LocalTrainer(const Table& table, Learner& learner, const Task& task, std::uint64_t seed);

  bool is_private() const override { return false; }
  std::vector<ModelKind> ensemble() const override;
  bool has_unlabelled() override { return !pool_.empty(); }
  Scorer fit(const Lesson& lesson) override;
  ScoreHistogram validate(const Scorer& scorer, double share) override;
  Adopted adopt(const Scorer& teacher, const Adoption& adoption) override;
  void narrow(const Scorer& stage, float cut) override;

  Examples examples() const { return {inputs_, folds_.training, weights_}; }
  Examples validation() const { return folds_.validation.examples(); }

 private:
  Scorer fit_from_sums(ModelKind kind);

  std::span<const std::vector<float>> inputs_;
  Learner* learner_;
  Task task_;
  Folds folds_;
  Table survivors_;  // Once the rows are narrowed, the inputs are these.

  std::vector<std::uint32_t> pool_;
  std::vector<Pick> adopted_;
  std::vector<float> taught_;  // Each row's log-odds under the last teacher.
  Adopted counts_;
  float adopted_weight_ = 1;
  std::vector<float> weights_;  // Empty while that is one.

  // Running sums for LDA and QDA: of the labelled rows, and of the first `summed_` adopted ones.
  std::vector<double> labelled_sums_, adopted_sums_;
  std::size_t summed_ = 0;
};

}  // namespace hanse
