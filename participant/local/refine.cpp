#include "participant/local/refine.hpp"

#include <algorithm>

#include "common/learn/features.hpp"
#include "participant/local/ensembles.hpp"

#include "participant/local/local_trainer.hpp"

namespace hanse {
namespace {

constexpr double kStiffness = 1000;             // A linear correction is held near zero, where the shared model is.
constexpr int kCorrectionDepth = 2;             // Deeper corrections spoil a good start at a small bank.
constexpr std::size_t kMostRefitted = 500'000;  // Past this many rows, the validation rows add too little to fit again.

/// Both are sums, and one sum of all their parts keeps the model shallow.
Scorer blend(const Scorer& mended, const Scorer& alone, float share) {
  Sum all;
  for (const auto& [scorer, factor] : {std::pair(&mended, 1 - share), {&alone, share}}) {
    const Sum& sum = std::get<Sum>(scorer->form);
    all.intercept += factor * sum.intercept;
    for (const float weight : sum.weights) all.weights.push_back(factor * weight);
    all.parts.insert(all.parts.end(), sum.parts.begin(), sum.parts.end());
  }
  return {std::move(all)};
}

/// The share of the bank's own trees: a half, unless the validation rows clearly want another.
float choose_share(const Scorer& mended, const Scorer& alone, const Examples& validation) {
  const std::vector<float> from = scores_of(mended, validation.rows());
  const std::vector<float> to = scores_of(alone, validation.rows());
  std::vector<float> log_odds(from.size());
  const auto loss = [&](float share) {
    std::ranges::transform(from, to, log_odds.begin(), [&](float a, float b) { return a + share * (b - a); });
    return log_loss(validation, log_odds) + kChance * 2 * std::abs(share - 0.5F);
  };
  return std::ranges::min({0.5F, 0.25F, 0.75F, 0.0F, 1.0F}, {}, loss);
}

class Refiner : public LocalTrainer {
 public:
  Refiner(const Model& start, const Table& table, Learner& learner, std::uint64_t seed)
      : LocalTrainer(table, learner, {}, seed), start_(&start), learner_(&learner), seed_(seed) {}

  Scorer fit(const Lesson& lesson) override { return refined(examples(), lesson.model, validation()); }

  /// Validation rows set the numbers of trees and the blend. Without any, those of the last call hold.
  Scorer refined(const Examples& examples, ModelKind correction, const Examples& checks) {
    const Scorer start = at_true_rate(start_->scorer, examples);
    if (correction == ModelKind::logistic) return with_linear_correction(start, examples);
    const std::vector<Input> inputs = start_->schema.inputs();
    // A few validation frauds cannot show that a correction is noise, so it gets a tree for every two frauds at most.
    const auto most = static_cast<int>(std::ranges::min(examples.counts()) / 2);
    const Boosting mending{std::min(mending_trees_, most), 0, kCorrectionDepth, Boosting{}.rate, &start, checks};
    const Scorer mended = fit_boosted(examples, inputs, mending, seed_);
    alone_ = fit_boosted(examples, inputs, {.trees = own_trees_, .validation = checks}, seed_);
    mending_trees_ = count_trees(mended);
    own_trees_ = count_trees(*alone_);
    if (checks.size() > 0) share_ = choose_share(mended, *alone_, checks);
    return blend(mended, *alone_, share_);
  }

  const std::optional<Scorer>& alone() const { return alone_; }

 private:
  Scorer with_linear_correction(const Scorer& start, const Examples& examples) {
    const PlainDesign& design = learner_->design();
    const std::vector<float> offsets = scores_of(start, examples.rows());
    const LinearFit change = fit_linear({examples, &design, Loss::logistic, kStiffness, offsets});
    return {Sum{0, {1, 1}, {start, linear_scorer(design.features, change.theta)}}};
  }

  const Model* start_;
  Learner* learner_;
  std::uint64_t seed_;
  int mending_trees_ = Boosting{}.trees;
  int own_trees_ = Boosting{}.trees;
  float share_ = 0.5F;
  std::optional<Scorer> alone_;
};

}  // namespace

Refined refine(const Model& start, const Table& table, ModelKind correction, std::uint64_t seed) {
  if (std::ranges::min(Examples::of(table).counts()) == 0) return {{start.scorer, start.threshold}};
  Learner learner(table.rows(), start.schema.inputs(), seed);
  Refiner refiner(start, table, learner, seed);
  Learned learned = learn(refiner, {.model = correction});
  if (table.size() <= kMostRefitted) learned.scorer = refiner.refined(Examples::of(table), correction, {});
  return {std::move(learned), refiner.alone()};
}

}  // namespace hanse
