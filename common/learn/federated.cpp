#include "common/learn/federated.hpp"

#include <algorithm>
#include <numeric>

#include "common/learn/calibration.hpp"
#include "common/learn/method.hpp"

namespace hanse {
namespace {

constexpr double kPoolShare = 0.01;
constexpr double kRecountShare = 0.04;
constexpr double kStageStrength = 20;
constexpr double kCalibrationShare = 0.7;  // Of each validation share. The rest judges the fit.
constexpr int kRungs = 80;                 // Of confidence, on each side of even odds.
constexpr float kRung = 0.25;

/// The least distance from even odds at which `rows`, counted by rung, hold no more than this portion.
float least_distance(const std::vector<double>& rows, double portion) {
  double room = portion * std::reduce(rows.begin(), rows.end());
  int rung = portion < 1 ? kRungs : 0;
  while (rung > 0 && (room -= rows[rung]) > 0) --rung;
  return static_cast<float>(rung) * kRung;
}

class QueryTrainer : public Trainer {
 public:
  QueryTrainer(Inquiry& inquiry, const Schema& schema, const Recipe& recipe, Scaling scaling)
      : inquiry_(&inquiry), schema_(&schema), recipe_(recipe), scaling_(std::move(scaling)), whole_(inquiry.left()) {}

  // Without noise it is the baseline of a private run, and takes the same steps.
  bool is_private() const override { return true; }

  std::vector<ModelKind> ensemble() const override {
    if (recipe_.share == Share::coefficients) return {ModelKind::logistic};
    return {ModelKind::logistic, ModelKind::lda};
  }

  // A second stage decides the order of all the rows that matter, so it must not be a weak fit.
  std::uint32_t affordable_stages(std::uint32_t wanted) const override {
    const double signal = strength(*inquiry_, whole_ / 4, scaling_.counts, scaling_.rulers.size());
    return std::min(wanted, signal < kStageStrength ? 1U : 2U);
  }

  bool has_unlabelled() override {
    const Estimate pool = inquiry_->ask({.purpose = Purpose::scaling,
                                         .selection = {.pseudo_labels = PseudoLabels{.only = true}},
                                         .body = Histogram{.axes = {Axis{}}}},
                                        kPoolShare * whole_);
    whole_ = inquiry_->left();
    return pool.sum[2] > 5 * pool.deviation();
  }

  Scorer fit(const Lesson& lesson) override {
    Inquiry part = inquiry_->part(lesson.share * whole_, lesson.share * kCalibrationShare, scope_);
    Groundwork groundwork{scaling_};
    if (scope_.pseudo_labels || !scope_.sieves.empty()) {
      groundwork.scaling = count_classes(part, kRecountShare);
      groundwork.scaling.rulers = scaling_.rulers;
      groundwork.scaling.units = scaling_.units;
    }
    Recipe recipe{.model = lesson.model, .share = recipe_.share, .sampling = recipe_.sampling};
    if (lesson.undersampled) recipe.sampling = Sampling::under;
    if (!scope_.pseudo_labels) return train(part, *schema_, recipe, &groundwork).scorer;
    // Pseudo-labels sharpen a model and move its fraud rate, so it is calibrated again at the labelled rows' rate.
    Inquiry last = part.part(0, 0.5, {});
    const Scorer scorer = train(part, *schema_, recipe, &groundwork).scorer;
    const Calibration line = calibrate(last, 1, scorer, scaling_.counts, 0.7);
    return rescaled(scorer, line.slope, line.shift);
  }

  ScoreHistogram validate(const Scorer& scorer, double share) override {
    Inquiry part = inquiry_->part(0, share * (1 - kCalibrationShare), scope_);
    const double base = logit(scaling_.counts.rate());
    const std::vector<float> edges = score_edges(std::min(base, 0.0) - 3, std::max(base, 0.0) + 5,
                                                 scaling_.counts.frauds / 8, part.deviation(1, {}, Fold::validation));
    const Estimate answer = ask_scores(part, score_query(scorer, edges, Fold::validation, Purpose::threshold), 1);
    return score_histogram(edges, answer.sum, answer.variance);
  }

  Adopted adopt(const Scorer& teacher, const Adoption& adoption) override {
    const auto [genuine, frauds] = pool_by_rung(teacher, adoption.share * whole_);
    std::vector<double> both(genuine.size());
    std::ranges::transform(genuine, frauds, both.begin(), std::plus());
    const auto distance = [&](const std::vector<double>& own) {
      return std::max(static_cast<float>(logit(adoption.confidence)),
                      least_distance(adoption.by_class ? own : both, adoption.portion));
    };
    const auto beyond = [&](const std::vector<double>& own) {
      return std::reduce(own.begin() + std::min<std::ptrdiff_t>(std::lround(distance(own) / kRung), kRungs), own.end());
    };
    scope_.pseudo_labels = {teacher, -distance(genuine), distance(frauds), static_cast<float>(adoption.weight)};
    return {beyond(genuine), beyond(frauds)};
  }

  void narrow(const Scorer& stage, float cut) override { scope_.sieves.push_back({stage, {cut, cut}}); }

 private:
  /// For each predicted class, the unlabelled rows by their distance from even odds.
  std::array<std::vector<double>, 2> pool_by_rung(const Scorer& teacher, double share) {
    std::vector<float> edges;
    for (int rung = -kRungs; rung <= kRungs; ++rung) edges.push_back(static_cast<float>(rung) * kRung);
    Query query = score_query(teacher, edges, Fold::train, Purpose::training);
    query.selection.pseudo_labels = {.teacher = teacher, .only = true};
    Estimate answer = inquiry_->ask(query, share);
    std::ranges::replace_if(answer.sum, [&](double rows) { return rows < 2 * answer.deviation(); }, 0);
    const ScoreHistogram pool = score_histogram(edges, answer.sum, answer.variance);
    return {
        {{pool.genuine.rend() - kRungs - 1, pool.genuine.rend()}, {pool.fraud.end() - kRungs - 1, pool.fraud.end()}}};
  }

  Inquiry* inquiry_;
  const Schema* schema_;
  Recipe recipe_;
  Scaling scaling_;
  double whole_;  // The share of the training budget that the method divides.
  Scope scope_;
};

}  // namespace

Trained train_by_method(Inquiry& inquiry, const Schema& schema, const Recipe& recipe, const Groundwork* shared) {
  if (!recipe.self_train && !recipe.cascade) return train(inquiry, schema, recipe, shared);
  const double share = groundwork_share(recipe);
  const Groundwork groundwork = shared != nullptr ? *shared : lay_groundwork(inquiry, schema, recipe, share, 1 - share);
  inquiry.widen_clips(groundwork.scaling.units);
  QueryTrainer trainer(inquiry, schema, recipe, groundwork.scaling);
  Learned learned = learn(trainer, recipe);
  return {std::move(learned.scorer), learned.threshold, groundwork.scaling.counts};
}

std::vector<QueryKind> query_kinds(const Recipe& recipe) {
  if (is_discriminant(recipe.model) && !recipe.cascade) return {QueryKind::histogram, QueryKind::moments};
  return {QueryKind::gradient, QueryKind::histogram,
          recipe.share == Share::coefficients ? QueryKind::local_fit : QueryKind::moments};
}

}  // namespace hanse
