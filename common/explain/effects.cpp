#include "common/explain/effects.hpp"

#include <algorithm>

#include "common/explain/contributions.hpp"

namespace hanse {
namespace {

/// Each input with its importance, the greatest first.
std::vector<std::pair<std::uint32_t, double>> rank_inputs(const Contributions& contributions) {
  std::vector<std::pair<std::uint32_t, double>> ranked;
  for (const auto& [input, values] : contributions.by_input) {
    double size = 0;
    for (const float value : values) size += std::abs(value);
    ranked.emplace_back(input, size / static_cast<double>(values.size()));
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  return ranked;
}

}  // namespace

Effects effects_of(const Model& model, std::size_t most_inputs) {
  const Model last{model.schema, last_stages(model.scorer)};
  const std::vector<Landmarks> landmarks = find_landmarks(last);
  const Columns reference = reference_row(model);
  const Columns rows = made_up_rows(landmarks, reference, 0.5);
  const Contributions contributions = explain(last.scorer, reference, {rows, 0, rows.front().size()});
  const ValueTexts texts(model.schema);
  Probe at_reference(last.scorer, reference);
  Probe over_rows(last.scorer, rows);
  Effects effects{.base = contributions.base};
  for (const auto& [input, importance] : rank_inputs(contributions)) {
    std::vector<float> values = landmarks[input].values;
    if (values.empty() || ++effects.used > most_inputs) continue;
    const bool category = !texts.inputs()[input].levels.empty();
    if (!category) values.push_back(NAN);
    values.push_back(reference[input][0]);
    const std::vector<double> alone = at_reference.mean_log_odds(input, values);
    const std::vector<double> mean = over_rows.mean_log_odds(input, values);
    Effect& effect = effects.inputs.emplace_back(
        Effect{texts.inputs()[input].name, texts.text(input, values.back()), importance, category});
    for (std::size_t k = 0; k + 1 < values.size(); ++k) {
      effect.points.push_back({texts.text(input, values[k]), category ? NAN : texts.number(input, values[k]),
                               alone[k] - alone.back(), mean[k] - mean.back()});
    }
  }
  return effects;
}

}  // namespace hanse
