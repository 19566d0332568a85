#include "participant/local/learner.hpp"

#include <algorithm>

#include "common/learn/discriminant.hpp"
#include "common/learn/features.hpp"
#include "participant/local/curves.hpp"
#include "participant/local/sampling.hpp"

namespace hanse {
namespace {

constexpr Forest kMemberForest{.trees = 20, .depth = 7};
constexpr Boosting kMemberBoosting{.trees = 30, .rate = 0.3};
constexpr double kRateRows = 1e5;  // Of each class, to set a rebalanced model's level on.

bool is_sampled(Sampling sampling) { return sampling != Sampling::none && sampling != Sampling::automatic; }

double log_odds_of(const std::array<double, 2>& totals) { return std::log((totals[1] + 1e-9) / (totals[0] + 1e-9)); }

}  // namespace

Task repeating(Task task, const Scorer& scorer) {
  task.boosting.validation = {};
  if (task.model == ModelKind::boosted && task.sampling == Sampling::none) task.boosting.trees = count_trees(scorer);
  return task;
}

Learner::Learner(const Examples& examples, const Schema& schema, Shaping columns, std::uint64_t seed)
    : examples_(examples), schema_(&schema), columns_(columns), inputs_(schema.inputs()), seed_(seed) {}

// Two features of one input lie on a curve, which no Gaussian fits.
const Basis& Learner::basis(ModelKind kind) {
  const bool single = is_discriminant(kind);
  std::optional<Basis>& basis = bases_[single ? 1 : 0];
  if (!basis) {
    basis = columns_ == Shaping::plain ? plain_basis(examples_.rows(), inputs_)
                                       : curved_basis(examples_, *schema_, single, ~seed_);
  }
  return *basis;
}

Subsample Learner::sample(const Examples& examples, const Task& task) {
  const std::uint64_t key = (seed_ << 20) + ++draws_;
  const auto [genuine, frauds] = examples.counts();
  const double rare = std::min(genuine, frauds);
  const auto size_or = [&](double usual) {
    return task.sample_size > 0 ? static_cast<double>(task.sample_size) : usual;
  };
  if (task.sampling == Sampling::smote) {
    return with_synthetic_rows(examples, inputs_, static_cast<std::size_t>(size_or(std::abs(genuine - frauds))), key);
  }
  if (task.sampling == Sampling::mvc || task.sampling == Sampling::mmse) {
    const TwoStep options{static_cast<std::size_t>(size_or(kSampleRows)), task.sampling == Sampling::mmse};
    return take(examples, pick_optimally(examples, basis(), options, key));
  }
  const double share = size_or(kSampleRows) / (genuine + frauds);
  const double most = size_or(2 * rare) - std::min(rare, size_or(2 * rare) / 2);
  std::array wanted{most, most};
  std::vector<Pick> picks = pick_by_class(
      examples, task.sampling == Sampling::under ? wanted : std::array{share * genuine, share * frauds}, key);
  if (task.sampling == Sampling::under) std::ranges::for_each(picks, [](Pick& pick) { pick.factor = 1; });
  return take(examples, picks);
}

Scorer Learner::fit(const Examples& examples, const Task& task) {
  coefficients_.clear();
  const std::array totals = examples.totals();
  if (std::ranges::min(totals) == 0) {
    return {Additive{.intercept = static_cast<float>(log_odds_of({totals[0] + 0.5, totals[1] + 0.5}))}};
  }
  if (!is_sampled(task.sampling)) return classify(examples, task);
  const Stopwatch watch;
  Subsample drawn = sample(examples, task);
  sampling_seconds_ = watch.elapsed();
  // A uniform sample's rows are as good as any, so they count once each.
  if (task.sampling == Sampling::uniform && examples.weights.empty()) drawn.weights.clear();
  solutions_.clear();
  Scorer scorer = classify(drawn.examples(), task);
  if (task.sampling == Sampling::mvc || task.sampling == Sampling::mmse) return scorer;
  const double shift = log_odds_of(totals) - log_odds_of(drawn.examples().totals());
  scorer = rescaled(std::move(scorer), 1, shift);
  if (task.sampling == Sampling::uniform && !coefficients_.empty()) coefficients_[0].value += shift;
  if (task.sampling == Sampling::uniform || task.member) return scorer;
  // That shift is right only for a true model on real rows, so the level is then checked against the rows themselves.
  coefficients_.clear();
  return at_true_rate(std::move(scorer),
                      take(examples, pick_by_class(examples, {kRateRows, kRateRows}, seed_)).examples());
}

Scorer Learner::classify(const Examples& examples, const Task& task) {
  const std::uint64_t key = (seed_ << 20) + 1000 * draws_;
  switch (task.model) {
    case ModelKind::forest:
      return fit_forest(examples, inputs_, task.member ? kMemberForest : Forest{}, key);
    case ModelKind::boosted:
      return fit_boosted(examples, inputs_, task.member ? kMemberBoosting : task.boosting, key);
    case ModelKind::lda:
    case ModelKind::qda:
      return fit(task.model, class_products(examples, basis(task.model).features));
    default:
      return solve(examples, task);
  }
}

Scorer Learner::fit(ModelKind kind, std::vector<double> products) {
  if (kind == ModelKind::qda && basis(kind).width() > kMostQuadraticWidth) {
    fail("qda takes at most {} numbers and levels, and the data has {}: use --ignore or another model",
         kMostQuadraticWidth - 1, basis(kind).features.size());
  }
  const double prior = log_odds_of({products[0], products[products.size() / 2]});
  return rescaled(fit_discriminant(kind, basis(kind).features, {std::move(products)}).scorer, 1, prior);
}

// Each fit starts from the last, on more of the rows: an undersample, the informative rows, and then all.
Scorer Learner::solve(const Examples& examples, const Task& task) {
  const Loss loss = task.model == ModelKind::svm ? Loss::squared_hinge : Loss::logistic;
  std::vector<double>& theta = solutions_[task.model];
  const auto scorer = [&] { return linear_scorer(basis().features, theta); };
  const std::array counts = examples.counts();
  const double rows = 100.0 * static_cast<double>(basis().width()) +
                      std::min(8 * std::ranges::min(counts), task.exact ? (counts[0] + counts[1]) / 16 : 8e4);
  const bool thinned = counts[0] + counts[1] > 3 * rows;
  Subsample some;
  if (thinned) {
    const int rounds = theta.empty() ? 2 : 1;
    if (theta.empty()) {
      some = take(examples, pick_by_class(examples, {rows / 2, rows / 2}, seed_));
      theta = fit_linear(
                  {some.examples(), &basis(), loss, std::max(task.stiffness, columns_ == Shaping::plain ? 100.0 : 1.0)})
                  .theta;
    }
    for (int round = 0; round < rounds; ++round) {
      const bool guided = !task.guide.empty() && !is_sampled(task.sampling);
      std::vector<float> log_odds = guided ? std::vector<float>() : scores_of(scorer(), examples.rows());
      // Beyond the margin a row has no loss at all, and this puts the margin where a logistic residual fades.
      if (loss == Loss::squared_hinge) std::ranges::for_each(log_odds, [](float& value) { value *= 4; });
      some = take(examples, pick_informative(examples, guided ? task.guide : log_odds, rows, seed_));
      theta = fit_linear({some.examples(), &basis(), loss, task.stiffness}, theta).theta;
    }
  }
  if (task.exact || !thinned) {
    const auto labelled = [&](std::size_t row) { return examples.labels[row] != Label::unlabelled; };
    const bool sparse = 2 * (counts[0] + counts[1]) < static_cast<double>(examples.size());
    Subsample dense = sparse ? take(examples, pick_where(examples.size(), labelled)) : Subsample();
    if (examples.weights.empty()) dense.weights.clear();
    const LinearProblem problem{sparse ? dense.examples() : examples, &basis(), loss, task.stiffness};
    const LinearFit solution = fit_linear(problem, theta);
    theta = solution.theta;
    if (task.exact && loss == Loss::logistic && columns_ == Shaping::plain)
      coefficients_ = coefficients_of(problem, solution);
  }
  return loss == Loss::logistic ? scorer() : platt_scaling(scorer(), thinned ? some.examples() : examples)(scorer());
}

}  // namespace hanse
