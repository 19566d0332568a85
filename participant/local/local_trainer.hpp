// The trainer over a bank's own exact rows.
#pragma once

#include <memory>

#include "common/learn/trainer.hpp"
#include "participant/local/folds.hpp"
#include "participant/local/learner.hpp"

namespace hanse {

class LocalTrainer : public Trainer {
 public:
  /// The schema and the table must outlive it. `task` gives the sampling.
  LocalTrainer(const Schema& schema, const Table& table, Shaping columns, const Task& task, std::uint64_t seed,
               int fold = 0);
  LocalTrainer(const LocalTrainer&) = delete;
  LocalTrainer& operator=(const LocalTrainer&) = delete;

  bool is_private() const override { return false; }
  std::vector<ModelKind> ensemble() const override;
  bool has_unlabelled() override;
  Scorer fit(const Lesson& lesson) override;
  ScoreHistogram validate(const Scorer& scorer, double share) override;
  Adopted adopt(const Scorer& teacher, const Adoption& adoption) override;
  void narrow(const Scorer& stage, float cut) override;

  /// A new trainer like this one, with other validation rows.
  std::unique_ptr<LocalTrainer> on_fold(int fold) const;

  /// Fits the rows of that iteration again with the validation rows among them, so it is the trainer's last fit.
  /// `scorer` is what the iteration gave.
  Scorer fit_with_validation(std::size_t iteration, const Scorer& scorer);

  Examples examples() const { return own_ ? own_->examples() : Examples{table_->inputs, folds_.training}; }
  Examples validation() const { return folds_.validation.examples(); }

 protected:
  Learner& learner() { return learner_; }

 private:
  /// The training rows after one call of adopt().
  struct Round {
    std::size_t rows = 0;
    float weight = 1;  // Of the adopted ones.
  };

  void separate_pool();
  void weigh_adopted(float weight);
  Task task_for(const Lesson& lesson) const;
  Scorer fit_from_sums(ModelKind kind);

  const Schema* schema_;
  const Table* table_;
  Shaping columns_;
  std::uint64_t seed_;
  Task task_;
  Folds folds_;
  Learner learner_;
  std::optional<Subsample> own_;  // The training rows once they change: the labelled ones, then those adopted.

  Table pool_;
  std::vector<Round> rounds_;  // The first is before any adoption.
  Adopted counts_;
  std::vector<float> guide_;  // Each training row's log-odds under a recent teacher.
  std::size_t guided_ = 0;    // How many rows there were when all were last scored.

  // Running sums for LDA and QDA: of the labelled rows, and of the adopted ones before row `summed_`.
  std::vector<double> labelled_sums_, adopted_sums_;
  std::size_t summed_ = 0;
};

}  // namespace hanse
