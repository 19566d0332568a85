#include "participant/local/refine.hpp"

#include <algorithm>

#include "common/learn/features.hpp"
#include "participant/local/ensembles.hpp"
#include "participant/local/local_trainer.hpp"

namespace hanse {
namespace {

constexpr double kStiffness = 1000;  // A linear correction is held near zero, where the shared model is.

class Refiner : public LocalTrainer {
 public:
  Refiner(const Model& start, const Table& table, Learner& learner, std::uint64_t seed)
      : LocalTrainer(table, learner, {}, seed), start_(&start), learner_(&learner), seed_(seed) {}

  /// Finds how much of the correction to keep.
  Scorer fit(const Lesson& lesson) override {
    Scorer scorer = corrected(examples(), lesson.model, validation());
    if (lesson.model == ModelKind::boosted) trees_ = count_trees(scorer);
    return scorer;
  }

  Scorer corrected(const Examples& examples, ModelKind correction, const Examples& checks = {}) {
    const Scorer start = at_true_rate(start_->scorer, examples);
    if (correction == ModelKind::boosted) {
      return fit_boosted(examples, start_->schema.inputs(), {.trees = trees_, .start = &start, .validation = checks},
                         seed_);
    }
    const PlainDesign& design = learner_->design();
    const std::vector<float> offsets = scores_of(start, examples.rows());
    const LinearFit change = fit_linear({examples, &design, Loss::logistic, kStiffness, offsets});
    return {Sum{0, {1, 1}, {start, linear_scorer(design.features, change.theta)}}};
  }

 private:
  const Model* start_;
  Learner* learner_;
  std::uint64_t seed_;
  int trees_ = Boosting{}.trees;
};

}  // namespace

Learned refine(const Model& start, const Table& table, ModelKind correction, std::uint64_t seed) {
  if (std::ranges::min(Examples::of(table).counts()) == 0) return {start.scorer, start.threshold};
  Learner learner(table.rows(), start.schema.inputs(), seed);
  Refiner refiner(start, table, learner, seed);
  Learned learned = learn(refiner, {.model = correction});
  learned.scorer = refiner.corrected(Examples::of(table), correction);
  return learned;
}

}  // namespace hanse
