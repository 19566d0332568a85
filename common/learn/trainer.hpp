// What self-training and the cascade are written over: a bank's own rows, or a federation's answers.
//
// A trainer holds a training set, a pool of unlabelled rows and validation rows. Only adopt() and narrow() change them,
// so between fits it can keep its features, running sums and last solution. Each `share` is of the run's whole budget
// in the fold that the call reads, and a trainer without noise ignores it.
#pragma once

#include <vector>

#include "common/learn/plan.hpp"
#include "common/metrics/score_histogram.hpp"
#include "common/model/scorer.hpp"

namespace hanse {

struct Lesson {
  ModelKind model = ModelKind::logistic;
  bool undersampled = false;  // A fresh random undersample, in place of the recipe's sampling.
  double share = 1;
};

/// Which rows of the pool join the training set. A row's confidence is max(p, 1 − p) under the teacher.
struct Adoption {
  double portion = 1;       // Of the initial pool, counting rows adopted before. The most confident come first.
  double confidence = 0.5;  // No row under it is adopted.
  bool by_class = false;    // The portion is of each predicted class, and not of the whole pool.
  double weight = 1;        // Of every adopted row from now on, earlier ones too.
  double share = 0;
};

/// The rows that carry a pseudo-label.
struct Adopted {
  double genuine = 0;
  double frauds = 0;
  bool operator==(const Adopted&) const = default;
};

class Trainer {
 public:
  virtual ~Trainer() = default;

  /// Whether each call spends budget, so that few are affordable.
  virtual bool is_private() const = 0;
  /// The kinds of learner that a stage of the cascade averages.
  virtual std::vector<ModelKind> ensemble() const = 0;
  /// How many of the stages that a cascade wants it can pay for.
  virtual std::uint32_t affordable_stages(std::uint32_t wanted) const { return wanted; }
  /// Whether there is a pool.
  virtual bool has_unlabelled() = 0;

  /// Log-odds at the fraud rate of the training set, whatever the sampling.
  virtual Scorer fit(const Lesson& lesson) = 0;
  /// The labelled validation rows by score. Without noise each fraud's score is an edge, which makes average
  /// precision, the cut at full recall and the best F1 exact.
  virtual ScoreHistogram validate(const Scorer& scorer, double share) = 0;

  /// Returns all rows adopted so far. A bank alone takes exactly the most confident rows, which keep their labels. In a
  /// federation no row may depend on another, so the whole pool is labelled afresh, between public thresholds.
  virtual Adopted adopt(const Scorer& teacher, const Adoption& adoption) = 0;
  /// Drops the training and validation rows whose log-odds are under the cut, for good.
  virtual void narrow(const Scorer& stage, float cut) = 0;
};

}  // namespace hanse
