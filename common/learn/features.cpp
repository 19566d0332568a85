#include "common/learn/features.hpp"

#include <algorithm>
#include <numeric>

namespace hanse {
namespace {

using Values = std::vector<double>;  // One for each cell of an input.

double mean(const Values& values, const Values& weights) {
  return std::inner_product(weights.begin(), weights.end(), values.begin(), 0.0) / std::max(total(weights), 1e-12);
}

double variance(Values values, const Values& weights, double centre) {
  for (double& value : values) value = (value - centre) * (value - centre);
  return mean(values, weights);
}

// A number's last cell is for missing values.
Feature feature_of(std::uint32_t input, const Ruler* ruler, Values values, double centre, double deviation) {
  for (double& value : values) value = std::clamp((value - centre) / deviation, -5.0, 5.0);
  if (ruler == nullptr) return {input, {}, {values.begin(), values.end()}};
  return {input, ruler->knots, {values.begin(), values.end() - 1}, static_cast<float>(values.back())};
}

/// Bends at `knee` spreads from the centre. A missing value gets the mean under `weights`.
Values softened(const Ruler& ruler, double knee, Values weights) {
  Values values;
  for (const float knot : ruler.knots) values.push_back(std::asinh((knot - ruler.centre) / (knee * ruler.spread)));
  weights.resize(values.size());
  values.push_back(mean(values, weights));
  return values;
}

/// Both classes' counts in one input's cells, each scaled to the number of frauds.
struct Classes {
  Values genuine;
  Values fraud;
  Values evidence;  // The log of their ratio, drawn toward zero where the noise could explain it.

  Classes(std::span<const double> counts, double deviation, double frauds) {
    const std::size_t cells = counts.size() / 2;
    for (const double count : counts.first(cells)) genuine.push_back(std::max(count - deviation / 2, 1e-9));
    const double scale = frauds / total(genuine);
    for (std::size_t k = 0; k < cells; ++k) {
      genuine[k] *= scale;
      const double excess = counts[cells + k] - genuine[k];
      const double noise = deviation * deviation * (1 + scale * scale) + genuine[k];
      fraud.push_back(std::max(genuine[k] + excess * std::max(0.0, 1 - 0.4 * noise / (excess * excess + 1e-12)), 1e-9));
      const double prior = 0.2 * deviation + 2;
      evidence.push_back(std::log((fraud[k] + prior) / (genuine[k] + prior)));
    }
  }

  // A number's cell that holds too little to judge takes after its neighbour on the side of the fullest cell.
  void fill_gaps(double deviation) {
    const auto cells = std::ssize(evidence) - 1;
    const auto fullest = std::max_element(genuine.begin(), genuine.begin() + cells) - genuine.begin();
    for (const int outward : {-1, 1}) {
      for (auto k = fullest + outward; k >= 0 && k < cells; k += outward) {
        const double size = std::pow((fraud[k] + genuine[k]) / (1.5 * deviation + 2), 2);
        evidence[k] = std::lerp(evidence[k - outward], evidence[k], size / (size + 1));
      }
    }
  }

  double information() const { return mean(evidence, fraud) - mean(evidence, genuine); }

  // The variance is that of an even mixture of the classes, which is near where a logistic fit puts its weight.
  void propose(std::vector<Candidate>& candidates, std::uint32_t input, const Ruler* ruler,
               const Values& values) const {
    const double centre = mean(values, genuine);
    const double gap = mean(values, fraud) - centre;
    const double deviation =
        std::sqrt((variance(values, genuine, centre + gap / 2) + variance(values, fraud, centre + gap / 2)) / 2);
    if (deviation < 1e-3) return;
    candidates.push_back(
        {feature_of(input, ruler, values, centre, deviation), gap / deviation, &values == &evidence ? deviation : 0});
  }
};

void accumulate(Feature& sum, const Feature& feature, double coefficient) {
  sum.values.resize(feature.values.size());
  for (std::size_t k = 0; k < sum.values.size(); ++k)
    sum.values[k] += static_cast<float>(coefficient * feature.values[k]);
  sum.missing += static_cast<float>(coefficient * feature.missing);
}

}  // namespace

Feature scaled_number(std::uint32_t input, const Ruler& ruler) {
  const Values values = softened(ruler, 2, ruler.shares);
  const double deviation = std::sqrt(variance(values, ruler.shares, values.back()));
  return feature_of(input, &ruler, values, values.back(), std::max(deviation, 0.15));
}

Axis axis_of(std::uint32_t input, std::span<const Input> inputs, const Scaling& scaling) {
  const auto levels = static_cast<std::uint32_t>(inputs[input].levels.size());
  return {input, levels > 0 ? std::vector<float>{} : scaling.rulers[input].edges, levels};
}

std::vector<Candidate> learn_features(Inquiry& inquiry, double share, std::span<const Input> inputs,
                                      std::span<const std::uint32_t> chosen, const Scaling& scaling) {
  Histogram histogram;
  for (const std::uint32_t input : chosen) histogram.axes.push_back(axis_of(input, inputs, scaling));
  const Counts& counts = scaling.counts;
  const auto rate = static_cast<float>(std::min(1.0, std::max(40 * counts.frauds, 1e5) / counts.genuine));
  const Estimate answer = inquiry.ask({.selection = {.rates = {rate, 1}}, .body = histogram}, share);
  // A further feature adds noise to every coefficient, so it must be worth more the weaker the signal is.
  const double worth = 0.05 + 6 / strength(inquiry, share, counts, chosen.size());
  std::vector<Candidate> candidates;
  std::span<const double> rest = answer.sum;
  for (const Axis& axis : histogram.axes) {
    Classes classes(rest.first(2 * axis.cells()), answer.deviation(), counts.frauds);
    rest = rest.subspan(2 * axis.cells());
    const Ruler* ruler = axis.levels > 0 ? nullptr : &scaling.rulers[*axis.input];
    if (ruler != nullptr) {
      classes.fill_gaps(answer.deviation());
      classes.propose(candidates, *axis.input, ruler, softened(*ruler, 1.5, classes.genuine));
    }
    if (classes.information() > (ruler != nullptr ? worth : std::min(0.04, worth / 12))) {
      classes.propose(candidates, *axis.input, ruler, classes.evidence);
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), [](const Candidate& c) { return std::abs(c.gap); });
  return candidates;
}

Scorer linear_scorer(std::span<const Feature> features, std::span<const double> theta) {
  Additive additive{.intercept = static_cast<float>(theta[0])};
  for (std::size_t j = 0; j < features.size(); ++j) {
    const Feature& feature = features[j];
    auto term = std::ranges::find_if(additive.terms, [&](const Feature& other) {
      return other.input == feature.input && other.knots == feature.knots;
    });
    if (term == additive.terms.end()) term = additive.terms.insert(term, {feature.input, feature.knots});
    accumulate(*term, feature, theta[j + 1]);
  }
  std::ranges::stable_sort(additive.terms, {}, &Feature::input);
  return rescaled({additive}, 1, 0);  // Which bounds the values.
}

}  // namespace hanse
