#include "common/learn/pilot.hpp"

#include <algorithm>
#include <numeric>

#include "common/learn/calibration.hpp"
#include "common/learn/features.hpp"

namespace hanse {
namespace {

// Treats the features as independent, which overstates how far apart the classes are, the more so the further it is.
void guess_scale(Logistic& fit, double gap) {
  const double plausible = plausible_gap(gap);
  for (double& coefficient : fit.theta) coefficient *= gap > 0 ? plausible / gap : 0;
  fit.theta[0] = logit(fit.counts.rate()) - plausible / 2;
}

}  // namespace

std::vector<std::uint32_t> positions(std::span<const Input> inputs, bool (*wanted)(const Input&)) {
  std::vector<std::uint32_t> found;
  for (std::uint32_t input = 0; input < inputs.size(); ++input) {
    if (wanted(inputs[input])) found.push_back(input);
  }
  return found;
}

double plausible_gap(double gap) { return std::min({gap, 1.3 * std::pow(std::max(gap, 0.0), 0.6), 16.0}); }

Logistic empty_fit(const Recipe& recipe, const Counts& counts) {
  return {.theta = {logit(counts.rate())},
          .sampling = recipe.sampling == Sampling::automatic ? Sampling::mvc : recipe.sampling,
          .counts = counts,
          .curvature = counts.frauds * (1 - counts.rate())};
}

Logistic pilot_from_histograms(Inquiry& inquiry, double share, std::span<const Input> inputs, const Recipe& recipe,
                               const Scaling& scaling) {
  auto candidates =
      learn_features(inquiry, share, inputs, positions(inputs, [](const Input&) { return true; }), scaling);
  candidates.resize(std::min(candidates.size(), kMostTerms));
  Logistic fit = empty_fit(recipe, scaling.counts);
  std::vector<double> centres;
  double gap = 0;
  for (const Candidate& candidate : candidates) {
    fit.features.push_back(candidate.feature);
    fit.theta.push_back(candidate.gap);
    centres.push_back(0.6 * candidate.gap);
    gap += candidate.gap * candidate.gap;
  }
  guess_scale(fit, gap);
  centre(fit, centres);
  const Calibration line = calibrate(inquiry, 0.3 * inquiry.left(Fold::validation), fit.scorer(), fit.counts, 0.5);
  for (double& coefficient : fit.theta) coefficient *= line.slope;
  fit.theta[0] += line.shift;
  fit.curvature =
      std::clamp(line.curvature * (fit.counts.frauds + fit.counts.genuine), fit.curvature / 4, fit.curvature);
  return fit;
}

Query means_query(const Inquiry& inquiry, const Logistic& flat, Share share) {
  const auto width = static_cast<double>(flat.features.size() + 1);
  const Counts& counts = flat.counts;
  const auto rate = static_cast<float>(std::min(1.0, std::max(100 * counts.frauds, 1e5) / counts.genuine));
  if (share == Share::gradients) {
    return {.selection = {.rates = {rate, 1}},
            .body = Moments{.design = {flat.features}, .clip = inquiry.pick(Norms::of(width, 0.8))}};
  }
  LocalFit fit{.design = {flat.features}, .pilot = flat.scorer(), .clip = 1.5 * std::sqrt(width)};
  fit.penalty = std::max(fit.least_penalty(), 100 * width * counts.frauds);
  return {.selection = {.rates = {rate, 1}}, .body = fit};
}

std::vector<double> gaps_from(const Query& query, const Estimate& answer, const Counts& counts) {
  const auto* fit = std::get_if<LocalFit>(&query.body);
  const std::size_t width = answer.sum.size() / (fit != nullptr ? 1 : 2);
  const double scale = (fit != nullptr ? fit->penalty / (1 - counts.rate()) : 1) / counts.frauds;
  const double noise = answer.variance * scale * scale + 1 / counts.frauds;
  // The squares of real gaps seldom add up to more than this, so what lies far beyond it is noise.
  constexpr double kUsualGap = 30;
  const double trust = kUsualGap / (kUsualGap + noise * static_cast<double>(width));
  std::vector<double> gaps;
  for (std::size_t j = 1; j < width; ++j) {
    double gap = scale * answer.sum[fit != nullptr ? j : width + j];
    if (fit == nullptr) {  // Clipping shrinks both classes' sums, so each is divided by its own clipped count.
      const double frauds = std::max({answer.sum[width], 2 * answer.deviation(), 1.0});
      const double genuine = std::max({answer.sum[0], 2 * answer.deviation(), 1.0});
      gap -= scale * frauds * answer.sum[j] / genuine;
    }
    gaps.push_back(trust * gap * std::max(0.02, 1 - 1.5 * noise / (gap * gap + 1e-12)));
  }
  return gaps;
}

Logistic pilot_for_means(Inquiry& inquiry, double share, std::span<const Input> inputs, const Recipe& recipe,
                         const Scaling& scaling) {
  Logistic fit = empty_fit(recipe, scaling.counts);
  const auto categories = positions(inputs, [](const Input& input) { return !input.levels.empty(); });
  if (categories.empty()) return fit;
  for (const Candidate& candidate : learn_features(inquiry, share, inputs, categories, scaling)) {
    fit.features.push_back(candidate.feature);
    fit.theta.push_back(candidate.evidence);
    fit.theta[0] -= candidate.evidence * candidate.gap / 2;
  }
  return fit;
}

Logistic scaled_numbers(std::span<const Input> inputs, const Recipe& recipe, const Scaling& scaling) {
  Logistic flat = empty_fit(recipe, scaling.counts);
  for (const std::uint32_t input : positions(inputs, [](const Input& one) { return one.levels.empty(); })) {
    flat.features.push_back(scaled_number(input, scaling.rulers[input]));
    flat.theta.push_back(0);
  }
  return flat;
}

void add_means(Logistic& fit, Inquiry& inquiry, const Query& query) {
  const Design& design =
      query.kind() == QueryKind::moments ? std::get<Moments>(query.body).design : std::get<LocalFit>(query.body).design;
  const std::vector<double> gaps = gaps_from(query, inquiry.ask(query, inquiry.left()), fit.counts);
  fit.features.insert(fit.features.end(), design.features.begin(), design.features.end());
  fit.theta.insert(fit.theta.end(), gaps.begin(), gaps.end());
  const double from_categories = 2 * (logit(fit.counts.rate()) - fit.theta[0]);
  guess_scale(fit, std::inner_product(gaps.begin(), gaps.end(), gaps.begin(), from_categories));
}

double category_share(std::span<const Input> inputs) {
  const auto categories = std::ranges::count_if(inputs, [](const Input& input) { return !input.levels.empty(); });
  return 0.95 * static_cast<double>(categories) / static_cast<double>(std::max<std::size_t>(inputs.size(), 1));
}

}  // namespace hanse
