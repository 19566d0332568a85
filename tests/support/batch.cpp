#include "tests/support/batch.hpp"

namespace hanse::testing {

std::vector<Query> varied_batch(const Schema& schema) {
  Design design;
  std::vector<Axis> axes(1, Axis{.edges = {-2, -1, 0}});
  for (std::uint32_t input = 0; const auto& [name, levels] : schema.inputs()) {
    Feature feature{.input = input, .knots = {-1, 3, 50, 5000}, .values = {-1, 0, 0.5, 1}, .missing = 0.25};
    axes.push_back({.input = input, .edges = feature.knots});
    if (!levels.empty()) {
      feature = {.input = input};
      for (std::size_t level = 0; level < levels.size(); ++level)
        feature.values.push_back(1.0F / static_cast<float>(level + 1));
      axes.back() = {.input = input, .levels = static_cast<std::uint32_t>(levels.size())};
    }
    design.features.push_back(feature);
    ++input;
  }
  const Scorer scorer{Additive{-2, design.features}};
  const Selection by_rate{.rates = {0.3F, 0.9F}};
  const Selection by_importance{.importance = Importance{.tau = 2, .cap = 3}};
  const LocalFit fit{.design = design, .pilot = scorer, .penalty = 5, .clip = 2};
  std::vector<Query> batch;
  const auto add = [&](const Selection& selection, const decltype(Query::body)& body) {
    for (const Fold fold : {Fold::train, Fold::validation, Fold::test}) {
      batch.push_back({.fold = fold, .cost = to_epsilon(1), .selection = selection, .body = body});
      check(batch.back(), schema);
    }
  };
  add({}, Histogram{.axes = axes, .scorer = scorer});
  add(by_importance, Histogram{.axes = axes, .scorer = scorer, .residuals = true});
  const Tree stump{{.left = 1, .column = 0, .value = 0.5F}, {.value = 0}, {.value = 1}};
  add({}, Histogram{.axes = axes, .scorer = scorer, .parts = {scorer}, .tree = stump});
  add(by_rate, Moments{.design = design, .products = true, .clip = 8});
  add(by_importance, Gradient{.design = design, .scorer = scorer, .clip = 2});
  add({}, Gradient{.design = design, .scorer = scorer, .curvature = true, .clip = 2});
  if (!schema.time.empty() && !schema.amount.empty())
    add({}, Histogram{.axes = {Axis{.edges = {2, 5}, .measure = LogMeasure::rows_in_month}}});
  add({}, fit);
  add(by_rate, fit);
  return batch;
}

}  // namespace hanse::testing
