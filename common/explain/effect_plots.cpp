// Bars, and not lines, since the values that matter to a model may run from cents to millions.
#include <algorithm>

#include "common/explain/effects.hpp"
#include "common/page/chart.hpp"

namespace hanse {
namespace {

constexpr std::size_t kMostPlots = 100;
constexpr std::size_t kOpenPlots = 6;
constexpr std::size_t kMostLevelsShown = 24;
constexpr double kVisible = 0.01;  // In log-odds.

/// Of many levels, the strongest, then "other" and "missing".
std::vector<EffectPoint> points_to_show(const Effect& effect) {
  std::vector<EffectPoint> points = effect.points;
  if (!effect.category || points.size() <= kMostLevelsShown + 2) return points;
  const auto listed = std::span(points).first(points.size() - 2);
  std::ranges::stable_sort(listed, std::greater(), [](const EffectPoint& point) { return std::abs(point.mean); });
  std::ranges::stable_sort(listed.first(kMostLevelsShown), std::greater(), &EffectPoint::mean);
  points.erase(points.begin() + kMostLevelsShown, points.end() - 2);
  return points;
}

bool interacts(const Effect& effect) {
  return std::ranges::any_of(effect.points, [](auto& point) { return std::abs(point.alone - point.mean) > kVisible; });
}

double rounded(double log_odds) { return std::round(1000 * log_odds) / 1000; }

/// Three significant digits of the distance from the plot's first number, so that an offset does not use them up.
std::string reference_text(const Effect& effect) {
  if (effect.category) return effect.reference;
  const double value = std::strtod(effect.reference.c_str(), nullptr);
  const double size = std::min(std::abs(value), std::abs(value - effect.points.front().number));
  const double step = size > 0 ? std::pow(10.0, std::floor(std::log10(size)) - 2) : 0;
  return fmt::format("{:.12g}", step > 0 ? std::round(value / step) * step : value);
}

/// It spans at least −1 to 1, so that a weak effect looks weak.
ChartAxis axis_for(std::span<const EffectPoint> points) {
  ChartAxis axis{.label = "Change in log-odds", .least = -1, .most = 1};
  for (const EffectPoint& point : points) {
    if (std::min(point.alone, point.mean) < -1) axis.least.reset();
    if (std::max(point.alone, point.mean) > 1) axis.most.reset();
  }
  return axis;
}

Html plot(const Effect& effect) {
  const std::vector<EffectPoint> points = points_to_show(effect);
  BarChart bars{.title = fmt::format("{}, against {}", effect.input, reference_text(effect)),
                .y = axis_for(points),
                .bars = {{}}};
  if (points.size() < effect.points.size()) {
    bars.title += fmt::format(" (the {} strongest of {} levels)", kMostLevelsShown, effect.points.size() - 2);
  }
  if (interacts(effect)) bars.bars = {{"Over made-up rows"}, {"In the reference row"}};
  for (const EffectPoint& point : points) {
    bars.groups.push_back(point.value);
    bars.bars.front().values.push_back(rounded(point.mean));
    if (bars.bars.size() > 1) bars.bars.back().values.push_back(rounded(point.alone));
  }
  return chart(bars);
}

Html plots(std::span<const Effect> effects) {
  std::vector<Html> blocks(effects.size());
  std::ranges::transform(effects, blocks.begin(), plot);
  return side_by_side(blocks);
}

}  // namespace

Html effect_plots(const Model& model) {
  const Effects effects = effects_of(model, kMostPlots);
  const std::span all = effects.inputs;
  if (all.empty()) return paragraph("This model reads no input: every row gets the same score.");
  Html content = paragraph(
      html("Each bar is the change in the log-odds of fraud when one input moves from its reference value to the value "
           "under the bar; +0.7 doubles the odds. The row with every input at its reference value scores {:.2g}. The "
           "strongest inputs come first, and each plot has its own scale.",
           probability(effects.base)));
  content += plots(all.first(std::min(all.size(), kOpenPlots)));
  if (all.size() > kOpenPlots) {
    content += html("<details><summary>{} more</summary>{}</details>", all.size() - kOpenPlots,
                    plots(all.subspan(kOpenPlots)));
  }
  Html notes =
      "The plots come from the model alone, so they show what it does and not how common each value is: "
      "the outer values may lie beyond any real row.";
  if (std::ranges::any_of(all, interacts)) {
    notes +=
        " Where an effect depends on the other inputs, it is shown in the reference row, and as a mean over rows "
        "made up of the plotted values.";
  }
  if (effects.used > all.size()) notes += html(" The {} weakest inputs have no plot.", effects.used - all.size());
  if (const std::size_t unused = model.schema.inputs().size() - effects.used; unused > 0) {
    notes += html(" Inputs that have no effect: {}.", unused);
  }
  if (std::holds_alternative<Cascade>(model.scorer.form)) notes += " For a cascade, they show the last stage.";
  return html(
             "<style>.effects .chart{{height:15rem}} summary{{cursor:pointer;margin-bottom:.75rem}}</style>"
             "<div class='effects'>{}</div>",
             content) +
         small_print(notes);
}

}  // namespace hanse
