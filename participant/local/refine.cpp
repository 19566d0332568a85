#include "participant/local/refine.hpp"

#include <algorithm>

#include "common/learn/features.hpp"
#include "participant/local/ensembles.hpp"
#include "participant/local/local_trainer.hpp"

namespace hanse {
namespace {

constexpr int kTreesPerCheck = 10;
constexpr double kStiffness = 1000;  // A linear correction is held near zero, where the shared model is.
constexpr double kChance = 2;        // A difference in log-likelihood that shows nothing.

double log_loss(const Examples& examples, std::span<const float> log_odds) {
  double loss = 0;
  for (std::size_t row = 0; row < examples.size(); ++row) {
    const float error = examples.labels[row] == Label::fraud ? -log_odds[row] : log_odds[row];
    loss += std::max(error, 0.0F) + std::log1p(std::exp(-std::abs(error)));
  }
  return loss;
}

class Refiner : public LocalTrainer {
 public:
  Refiner(const Model& start, const Table& table, Learner& learner, std::uint64_t seed)
      : LocalTrainer(table, learner, {}, seed), start_(&start), learner_(&learner), seed_(seed) {}

  /// Finds how much of the correction to keep.
  Scorer fit(const Lesson& lesson) override {
    Scorer scorer = corrected(examples(), lesson.model);
    if (lesson.model == ModelKind::boosted) prune(std::get<Sum>(scorer.form));
    return scorer;
  }

  Scorer corrected(const Examples& examples, ModelKind correction) {
    const Scorer start = at_true_rate(start_->scorer, examples);
    if (correction == ModelKind::boosted) {
      return fit_boosted(examples, start_->schema.inputs(), {.trees = trees_, .start = &start}, seed_);
    }
    const PlainDesign& design = learner_->design();
    const std::vector<float> offsets = scores_of(start, examples.rows());
    const LinearFit change = fit_linear({examples, &design, Loss::logistic, kStiffness, offsets});
    return {Sum{0, {1, 1}, {start, linear_scorer(design.features, change.theta)}}};
  }

 private:
  // Keeps the most trees whose loss is not clearly above the least, since few validation frauds cannot find an optimum.
  void prune(Sum& sum) {
    const Examples rows = validation();
    auto& all = std::get<Trees>(sum.parts.back().form);
    std::vector<float> log_odds = scores_of(sum.parts.front(), rows.rows());
    double least = log_loss(rows, log_odds);
    Trees some{.inputs = all.inputs, .parts = all.parts};
    trees_ = 0;
    for (int count = kTreesPerCheck; count <= std::ssize(all.trees); count += kTreesPerCheck) {
      some.trees.assign(all.trees.begin() + count - kTreesPerCheck, all.trees.begin() + count);
      add_scores({some}, rows.rows(), log_odds);
      const double loss = log_loss(rows, log_odds);
      least = std::min(least, loss);
      if (loss < least + kChance) trees_ = count;
    }
    all.trees.resize(trees_);
  }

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
