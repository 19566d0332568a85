#include "common/explain/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace hanse {
namespace {

constexpr double kLowRisk = 0.1;     // Of the way from an input's lowest log-odds to its highest.
constexpr float kNearEnough = 0.25;  // In log-odds, for a listed level to be preferred to "other" and "missing".

float nearest(std::span<const float> values, float wanted) {
  return std::ranges::min(values, {}, [&](float value) { return std::abs(value - wanted); });
}

/// Training centres a feature on the average row, so that is where it is zero.
float centre_of(const Feature& curve) {
  const auto& [input, knots, values, missing] = curve;
  const auto place = [&](float value) { return std::ranges::find(curve.values, value) - curve.values.begin(); };
  const auto least = place(nearest(values, 0));
  if (knots.empty()) {
    const float listed = nearest(std::span(values).first(std::max<std::size_t>(values.size() - 2, 1)), 0);
    return static_cast<float>(std::abs(listed) <= std::abs(values[least]) + kNearEnough ? place(listed) : least);
  }
  std::vector<float> crossings;
  for (std::size_t k = 0; k + 1 < knots.size(); ++k) {
    if (values[k] == values[k + 1] || double{values[k]} * values[k + 1] > 0) continue;
    crossings.push_back(std::lerp(knots[k], knots[k + 1], values[k] / (values[k] - values[k + 1])));
  }
  return crossings.empty() ? knots[least] : nearest(crossings, knots[(knots.size() - 1) / 2]);
}

// Trees keep no record of where the rows were. But nearly all rows are genuine, so they lie where the risk is low.
float low_risk_number(std::span<const float> values, std::span<const double> log_odds) {
  const auto [least, most] = std::ranges::minmax(log_odds);
  std::vector<float> low;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (log_odds[k] <= least + kLowRisk * (most - least)) low.push_back(values[k]);
  }
  return nearest(low, values[(values.size() - 1) / 2]);
}

/// The listed level of median risk.
float middling_level(std::span<const double> log_odds) {
  std::vector<std::size_t> levels(std::max<std::size_t>(log_odds.size() - 2, 1));
  std::iota(levels.begin(), levels.end(), 0);
  std::ranges::stable_sort(levels, {}, [&](std::size_t level) { return log_odds[level]; });
  return static_cast<float>(levels[(levels.size() - 1) / 2]);
}

}  // namespace

Columns reference_row(const Model& model) {
  const std::vector<Input> inputs = model.schema.inputs();
  const std::vector<Landmarks> landmarks = find_landmarks(model);
  const Scorer scorer = last_stages(model.scorer);
  Columns row(inputs.size(), {0});
  // Rows of landmarks alone are so risky that a forest saturates, so later rounds stay near the row found so far.
  for (const double kept : {0.0, 0.6, 0.85}) {
    Probe probe(scorer, made_up_rows(landmarks, row, kept));
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const auto& [values, curve] = landmarks[input];
      if (curve) row[input] = {centre_of(*curve)};
      if (curve || values.empty()) continue;
      const std::vector<double> log_odds = probe.mean_log_odds(input, values);
      row[input] = {inputs[input].levels.empty() ? low_risk_number(values, log_odds) : middling_level(log_odds)};
    }
  }
  return row;
}

// Through its shortest digits, or the float's binary tail would show in the sum.
double ValueTexts::number(std::size_t input, float value) const {
  return std::strtod(fmt::to_string(value).c_str(), nullptr) + offsets_[input];
}

std::string ValueTexts::text(std::size_t input, float value) const {
  if (!inputs_[input].levels.empty()) return inputs_[input].levels[static_cast<std::size_t>(value)];
  if (std::isnan(value)) return "missing";
  return offsets_[input] == 0 ? fmt::to_string(value) : fmt::format("{:.15g}", number(input, value));
}

}  // namespace hanse
