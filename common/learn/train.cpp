#include "common/learn/train.hpp"

#include <algorithm>

#include "common/learn/calibration.hpp"

#include "common/learn/discriminant.hpp"
#include "common/learn/features.hpp"
#include "common/learn/pilot.hpp"
#include "common/learn/private_trees.hpp"
#include "common/learn/svm.hpp"

namespace hanse {
namespace {

constexpr double kScalingShare = 0.16;

constexpr double kLeastTreeShare = 0.25;
constexpr double kFeatureShare = 0.33;
constexpr double kLeastStrength = 14;    // Under it, the classes' means beat any number of Newton steps.
constexpr double kGenuinePerFraud = 10;  // In an undersample. With fewer, noise would hide the genuine rows too.

int newton_rounds(double signal) { return std::clamp(static_cast<int>(std::log2(signal) - 1.5), 2, 9); }

Logistic share_gradients(Inquiry& inquiry, std::span<const Input> inputs, const Recipe& recipe,
                         const Scaling& scaling) {
  const double signal = strength(inquiry, inquiry.left(), scaling.counts, inputs.size());
  if (signal < kLeastStrength) {
    Logistic fit = pilot_for_means(inquiry, category_share(inputs) * inquiry.left(), inputs, recipe, scaling);
    add_means(fit, inquiry, means_query(inquiry, scaled_numbers(inputs, recipe, scaling), recipe.share));
    return fit;
  }
  Logistic fit = pilot_from_histograms(inquiry, kFeatureShare * inquiry.left(), inputs, recipe, scaling);
  // Clipping a customer shortens each step, so more are needed.
  descend(fit, inquiry, newton_rounds(signal) + (inquiry.units().clip > 1 ? 10 : 0));
  return fit;
}

Logistic share_coefficients(Inquiry& inquiry, const Groundwork& groundwork) {
  Logistic fit = *groundwork.pilot;
  const Query& query = *groundwork.local_fit;
  if (fit.whitening.empty()) {
    add_means(fit, inquiry, query);
  } else {
    const auto change = combine_fits(fit, query, inquiry.ask(query, inquiry.left()), groundwork.scaling.frauds_by_bank);
    std::ranges::transform(fit.theta, change, fit.theta.begin(), std::plus());
  }
  return fit;
}

/// Spends `left` of the budget on what the banks' fits start from. `whole` is the budget of the run.
void prepare_local_fit(Groundwork& groundwork, Inquiry& inquiry, std::span<const Input> inputs, const Recipe& recipe,
                       double whole, double left, double later) {
  const Scaling& scaling = groundwork.scaling;
  if (strength(inquiry, whole, scaling.counts, inputs.size()) < kLeastStrength) {
    groundwork.pilot =
        pilot_for_means(inquiry, std::min(left, category_share(inputs) * whole), inputs, recipe, scaling);
    Logistic flat = scaled_numbers(inputs, recipe, scaling);
    flat.features.resize(std::min(flat.features.size(), kMostWidth - 1));
    groundwork.local_fit = means_query(inquiry, flat, recipe.share);
  } else {
    groundwork.pilot = pilot_from_histograms(inquiry, 0.55 * left, inputs, recipe, scaling);
    whiten(*groundwork.pilot, inquiry, 0.45 * left);
    groundwork.local_fit = local_fit_query(*groundwork.pilot, inquiry, later);
  }
}

/// Log-odds that are roughly right, and how far their slope may be from one.
struct Rough {
  Scorer scorer;
  double doubt = 0.4;
};

Rough logistic(Inquiry& inquiry, std::span<const Input> inputs, const Recipe& recipe, Groundwork groundwork) {
  if (recipe.share == Share::coefficients && !groundwork.pilot) {
    const double left = inquiry.left();
    prepare_local_fit(groundwork, inquiry, inputs, recipe, left, 0.4 * left, 0.6 * left);
  }
  const Logistic fit = recipe.share == Share::coefficients
                           ? share_coefficients(inquiry, groundwork)
                           : share_gradients(inquiry, inputs, recipe, groundwork.scaling);
  return {fit.scorer(), !inquiry.is_private() && !fit.whitening.empty() ? 0.02 : 0.4};
}

// Where noise allows no steps, the difference of the classes' means is also the SVM with the strongest penalty.
Rough svm(Inquiry& inquiry, std::span<const Input> inputs, const Recipe& recipe, const Scaling& scaling) {
  const double signal = strength(inquiry, inquiry.left(), scaling.counts, inputs.size());
  if (signal < kLeastStrength && inquiry.is_private()) return logistic(inquiry, inputs, recipe, {scaling});
  Logistic fit = pilot_from_histograms(inquiry, kFeatureShare * inquiry.left(), inputs, recipe, scaling);
  if (inquiry.is_private()) {  // Noised hinge steps must be short, so logistic ones come most of the way.
    Inquiry part = inquiry.part(0.6 * inquiry.left(), 0, {});
    descend(fit, part, newton_rounds(signal));
  }
  if (fit.sampling != Sampling::under) fit.sampling = Sampling::none;
  switch_to_hinge(fit, inquiry, 0.04 * inquiry.left());
  descend(fit, inquiry, 2);
  return {rough_log_odds(fit), 0.7};
}

Rough discriminant(Inquiry& inquiry, std::span<const Input> inputs, const Recipe& recipe, const Scaling& scaling) {
  const Counts& counts = scaling.counts;
  const double left = inquiry.left();
  Logistic flat = empty_fit(recipe, counts);
  if (strength(inquiry, left, counts, inputs.size()) < kLeastStrength) {
    flat.features = scaled_numbers(inputs, recipe, scaling).features;
    const Logistic categories = pilot_for_means(inquiry, category_share(inputs) * left / 2, inputs, recipe, scaling);
    flat.features.insert(flat.features.begin(), categories.features.begin(), categories.features.end());
  } else {
    const auto all = positions(inputs, [](const Input&) { return true; });
    for (const Candidate& candidate : learn_features(inquiry, kFeatureShare * left, inputs, all, scaling)) {
      // Two features of one input lie on a curve, which no Gaussian of a single class fits.
      const bool second = std::ranges::contains(flat.features, candidate.feature.input, &Feature::input);
      if (!second || recipe.model == ModelKind::lda) flat.features.push_back(candidate.feature);
    }
  }
  flat.features.resize(std::min(flat.features.size(), kMostTerms));
  const auto width = static_cast<double>(flat.features.size() + 1);
  const Norms products{std::pow(1.2 * width, 2) / 2 + 1, 2 * width};
  ClassSums sums;
  if (inquiry.is_private()) {
    // The pooled covariance rests on all rows and the gap on the frauds alone, so the gap gets what the first can
    // spare.
    const double needed = inquiry.share_for(0.01 * counts.genuine / std::sqrt(width), products);
    const double share = std::clamp(needed / inquiry.left(), recipe.model == ModelKind::qda ? 0.4 : 0.1, 0.6);
    const Query query = means_query(inquiry, flat, Share::gradients);
    sums.gaps = gaps_from(query, inquiry.ask(query, (1 - share) * inquiry.left()), counts);
  }
  Estimate answer = inquiry.ask({.body = Moments{{flat.features}, true, inquiry.pick(products)}}, inquiry.left());
  sums.deviation = answer.deviation();
  sums.products = std::move(answer.sum);
  const auto [scorer, distance] = fit_discriminant(recipe.model, flat.features, sums);
  return {rescaled(scorer, distance > 0 ? plausible_gap(distance) / distance : 0, logit(counts.rate())), 0.7};
}

Rough trees(Inquiry& inquiry, std::span<const Input> inputs, const Recipe& recipe, const Scaling& scaling) {
  double share = share_for_trees(inquiry, scaling.counts);
  // A start that is starved loses more than trees win back, the more so where noise grows with the L1 norm.
  double needed = inquiry.is_private() ? inquiry.pick({.l1 = 100, .l2 = 55}) : kLeastStrength;
  if (inquiry.units().clip > 1) needed *= 2;  // As a customer's gradient has twice the clip.
  while (share > 0 && strength(inquiry, (1 - share) * inquiry.left(), scaling.counts, inputs.size()) < needed)
    share -= 0.05;
  if (share < kLeastTreeShare) return logistic(inquiry, inputs, recipe, {scaling});
  Inquiry part = inquiry.part((1 - share) * inquiry.left(), inquiry.left(Fold::validation) / 2, {});
  const Scorer start = logistic(part, inputs, recipe, {scaling}).scorer;
  return {add_trees(inquiry, recipe.model, inputs, scaling, std::get<Additive>(start.form))};
}

Rough fit_kind(Inquiry& inquiry, std::span<const Input> inputs, const Recipe& recipe, const Groundwork& groundwork) {
  if (recipe.model == ModelKind::logistic) return logistic(inquiry, inputs, recipe, groundwork);
  if (recipe.model == ModelKind::boosted || recipe.model == ModelKind::forest)
    return trees(inquiry, inputs, recipe, groundwork.scaling);
  auto [scorer, doubt] =
      (recipe.model == ModelKind::svm ? svm : discriminant)(inquiry, inputs, recipe, groundwork.scaling);
  // These scores can be far from log-odds, so a first Platt scaling brings them within the second one's cells.
  const Calibration line =
      calibrate(inquiry, 0.4 * inquiry.left(Fold::validation), scorer, groundwork.scaling.counts, doubt);
  return {rescaled(std::move(scorer), line.slope, line.shift)};
}

Rough fit_undersampled(Inquiry& inquiry, std::span<const Input> inputs, const Recipe& recipe, Groundwork groundwork) {
  Counts& counts = groundwork.scaling.counts;
  const double rate = std::min(1.0, kGenuinePerFraud * counts.frauds / counts.genuine);
  counts.genuine *= rate;
  Inquiry part =
      inquiry.part(inquiry.left(), 0.5 * inquiry.left(Fold::validation), {.genuine_rate = static_cast<float>(rate)});
  return {rescaled(fit_kind(part, inputs, recipe, groundwork).scorer, 1, std::log(rate))};
}

}  // namespace

bool releases_once(const Recipe& recipe) {
  return recipe.share == Share::coefficients && !recipe.self_train && !recipe.cascade &&
         recipe.sampling != Sampling::under;
}

double groundwork_share(const Recipe& recipe) { return releases_once(recipe) ? 0.5 : kScalingShare; }

Groundwork lay_groundwork(Inquiry& inquiry, const Schema& schema, const Recipe& recipe, double share, double later) {
  const std::vector<Input> inputs = schema.inputs();
  const double whole = share / groundwork_share(recipe);
  const Unit unit = inquiry.is_private() ? schema.unit() : Unit::row;

  Groundwork groundwork{learn_scaling(inquiry, inputs, kScalingShare * whole, unit)};
  if (releases_once(recipe)) {
    prepare_local_fit(groundwork, inquiry, inputs, recipe, whole, inquiry.left() - (1 - share), later);
  }
  return groundwork;
}

Trained train(Inquiry& inquiry, const Schema& schema, const Recipe& recipe, const Groundwork* shared) {
  const double share = groundwork_share(recipe);
  const Groundwork groundwork = shared != nullptr ? *shared : lay_groundwork(inquiry, schema, recipe, share, 1 - share);
  const Counts& counts = groundwork.scaling.counts;
  inquiry.widen_clips(groundwork.scaling.units);
  const auto [scorer, doubt] = recipe.sampling == Sampling::under
                                   ? fit_undersampled(inquiry, schema.inputs(), recipe, groundwork)
                                   : fit_kind(inquiry, schema.inputs(), recipe, groundwork);
  const Calibration line = calibrate(inquiry, inquiry.left(Fold::validation), scorer, counts, doubt);
  return {rescaled(scorer, line.slope, line.shift), line.threshold, counts};
}

}  // namespace hanse
