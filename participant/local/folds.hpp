// A bank's own validation rows, and what they can show.
#pragma once

#include "common/metrics/score_histogram.hpp"
#include "participant/local/examples.hpp"

namespace hanse {

inline constexpr int kLocalFolds = 5;

/// One fifth of the labelled rows, or of the customers, set aside. Copies of a row stay together, and no class is left
/// without a training row.
struct Folds {
  Folds(const Table& table, std::uint64_t seed, int fold);

  std::vector<Label> training;  // The table's labels, without those of the validation rows.
  Subsample validation;
};

/// Each class's rows by score, with each fraud's score as an edge.
ScoreHistogram exact_histogram(std::span<const float> log_odds, const Examples& examples);
inline ScoreHistogram exact_histogram(const Scorer& scorer, const Examples& examples) {
  return exact_histogram(scores_of(scorer, examples.rows()), examples);
}

/// How far one model's average precision is above another's, over folds that each give both the same rows.
class Evidence {
 public:
  void add(const Scorer& before, const Scorer& after, const Examples& validation);
  /// The gain, in standard errors.
  double errors() const;

 private:
  double gain_ = 0;         // In the sum of the frauds' precisions.
  double variance_ = 0.25;  // A few frauds can all agree by chance, so one more is imagined that differs by a half.
};

}  // namespace hanse
