#include "participant/local/refine.hpp"

#include <algorithm>

#include "common/learn/features.hpp"
#include "participant/local/ensembles.hpp"
#include "participant/local/local_trainer.hpp"

namespace hanse {
namespace {

constexpr double kStiffness = 10;     // A linear correction is held near zero, where the shared model is.
constexpr double kFraudsPerTree = 8;  // A few validation frauds cannot show that more correcting trees are noise.
constexpr float kUsualShare = 0.25F;  // Of the bank's own trees.
constexpr int kShallow = 2;
constexpr std::size_t kMostRefitted = 500'000;  // Past this many rows, the validation rows add too little to fit again.

/// A weighted sum of two models. It takes over the parts of one that is a sum itself, which keeps the model shallow.
Scorer sum_of(const Scorer& one, float weight, const Scorer& other, float other_weight) {
  Sum all;
  for (const auto& [scorer, factor] : {std::pair(&one, weight), {&other, other_weight}}) {
    if (factor == 0) continue;
    const auto* given = std::get_if<Sum>(&scorer->form);
    const Sum sum = given != nullptr ? *given : Sum{0, {1}, {*scorer}};
    all.intercept += factor * sum.intercept;
    for (const float part : sum.weights) all.weights.push_back(factor * part);
    all.parts.insert(all.parts.end(), sum.parts.begin(), sum.parts.end());
  }
  return {std::move(all)};
}

/// The share of the bank's own trees: the usual one, unless the validation rows clearly want another.
float choose_share(const Scorer& mended, const Scorer& alone, const Examples& validation) {
  const std::vector<float> from = scores_of(mended, validation.rows());
  const std::vector<float> to = scores_of(alone, validation.rows());
  std::vector<float> log_odds(from.size());
  const auto loss = [&](float share) {
    std::ranges::transform(from, to, log_odds.begin(), [&](float a, float b) { return a + share * (b - a); });
    return log_loss(validation, log_odds) + kChance * 4 * std::abs(share - kUsualShare);
  };
  return std::ranges::min({0.25F, 0.5F, 0.75F, 0.0F, 1.0F}, {}, loss);
}

class Refiner : public LocalTrainer {
 public:
  Refiner(const Model& start, const Table& table, std::uint64_t seed)
      : LocalTrainer(start.schema, table, Shaping::curved, {}, seed), start_(&start), seed_(seed) {}

  Scorer fit(const Lesson& lesson) override { return refined(examples(), lesson.model, validation()); }

  /// Validation rows set the trees' number and depth and the blend. Without any, those of the last call hold.
  Scorer refined(const Examples& examples, ModelKind correction, const Examples& checks) {
    Scorer start = with_linear_correction(at_true_rate(start_->scorer, examples), examples);
    if (correction == ModelKind::logistic) return start;
    const std::vector<Input> inputs = start_->schema.inputs();
    alone_ = fit_boosted(examples, inputs, {.trees = own_trees_, .validation = checks}, seed_);
    const auto loss = [&](const Scorer& scorer) { return log_loss(checks, scores_of(scorer, checks.rows())); };
    if (checks.size() > 0) outdone_ = loss(*alone_) + 2 * kChance < loss(start);
    Boosting mending{.trees = mending_trees_, .least_trees = 0, .start = &start, .validation = checks};
    // Unless the bank's own trees show that the start misses much, a large correction would spoil it.
    if (!outdone_) {
      mending.depth = kShallow;
      mending.trees = std::min(mending.trees, static_cast<int>(std::ranges::min(examples.counts()) / kFraudsPerTree));
    }
    const Scorer mended = fit_boosted(examples, inputs, mending, seed_);
    mending_trees_ = count_trees(mended);
    own_trees_ = count_trees(*alone_);
    if (checks.size() > 0) share_ = choose_share(mended, *alone_, checks);
    return sum_of(mended, 1 - share_, *alone_, share_);
  }

  const std::optional<Scorer>& alone() const { return alone_; }

 private:
  Scorer with_linear_correction(const Scorer& start, const Examples& examples) {
    const Basis& basis = learner().basis();
    const std::vector<float> offsets = scores_of(start, examples.rows());
    const LinearFit change = fit_linear({examples, &basis, Loss::logistic, kStiffness, offsets});
    return sum_of(start, 1, linear_scorer(basis.features, change.theta), 1);
  }

  const Model* start_;
  std::uint64_t seed_;
  int mending_trees_ = Boosting{}.trees;
  int own_trees_ = Boosting{}.trees;
  bool outdone_ = false;
  float share_ = kUsualShare;
  std::optional<Scorer> alone_;
};

}  // namespace

Refined refine(const Model& start, const Table& table, ModelKind correction, std::uint64_t seed) {
  if (std::ranges::min(Examples::of(table).counts()) == 0) return {{start.scorer, start.threshold}};
  Refiner refiner(start, table, seed);
  Learned learned = learn(refiner, {.model = correction});
  if (table.size() <= kMostRefitted) learned.scorer = refiner.refined(Examples::of(table), correction, {});
  return {std::move(learned), refiner.alone()};
}

}  // namespace hanse
