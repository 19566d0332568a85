// The report's sections on what each budget costs in accuracy.
#include <algorithm>
#include <set>

#include "coordinator/report/sections.hpp"

namespace hanse::report {
namespace {

constexpr std::string_view kPooled = "Pooled, no privacy";
constexpr std::string_view kAlone = "A bank alone";

/// A legend cuts long names short, so among several methods each is named by what sets it apart.
void add_lines(LineChart& plot, const TradeOff& trade_off, bool among_others, int colour) {
  const Recipe& recipe = trade_off.method.plan.recipe;
  const std::string suffix = among_others ? fmt::format(": {}", name_of(recipe.model)) : "";
  Line shared{
      .name = among_others ? fmt::format("{}, {}", name_of(recipe.model), name_of(recipe.mechanism)) : "Shared model",
      .stroke = Stroke::marked,
      .colour = colour};
  for (const Budget& budget : trade_off.budgets) {
    ChartPoint point{.x = budget.epsilon, .y = budget.score(), .hollow = budget.derived()};
    if (const auto& range = budget.pooled.intervals) {
      point.low = range->low[kHeadline];
      point.high = range->high[kHeadline];
    }
    if (!std::isnan(point.y)) shared.points.push_back(point);
  }
  plot.lines.push_back(shared);
  // A model's mechanisms share its baselines.
  if (!trade_off.alone || std::ranges::contains(plot.lines, std::string(kPooled) + suffix, &Line::name)) return;
  const auto add_level = [&](std::string_view name, double score, Stroke stroke, int own_colour) {
    plot.lines.push_back({.name = std::string(name) + suffix,
                          .points = {{*plot.x.least, score}, {*plot.x.most, score}},
                          .stroke = stroke,
                          .colour = among_others ? colour : own_colour});
  };
  add_level(kPooled, trade_off.pooled_score, Stroke::dashed, kGrey);
  add_level(kAlone, trade_off.alone->metrics[kHeadline], Stroke::dotted, 1);
}

Html budget_table(const TradeOff& trade_off) {
  const auto& baselines = trade_off.method.baselines;
  std::vector<Metric> columns{kHeadline, Metric::roc_auc, Metric::alert_recall, Metric::alert_precision};
  if (!std::isnan(trade_off.featured().pooled.metrics[Metric::alert_value])) columns.push_back(Metric::alert_value);
  std::vector<Heading> headings{{"Budget"}};
  if (baselines) headings.push_back({"Share of pooled", true});
  for (const Metric metric : columns) headings.push_back({title_of(metric), true});

  std::vector<std::vector<Html>> rows;
  const auto add_row = [&](const Html& name, const Measurement& estimate) {
    auto& row = rows.emplace_back(1, name);
    if (baselines) row.push_back(html("{:.0f}%", 100 * estimate.metrics[kHeadline] / trade_off.pooled_score));
    for (const Metric metric : columns) row.push_back(cell(estimate, metric));
  };
  for (const Budget& budget : trade_off.budgets) {
    Html name = html("<b>ε&nbsp;=&nbsp;{}</b> ", budget.epsilon);
    if (budget.derived()) name += badge(Tone::plain, "derived");
    if (trade_off.sufficient && &budget == &trade_off.featured()) name += badge(Tone::good, "sufficient");
    add_row(name, budget.pooled);
  }
  if (baselines) {
    add_row(kPooled, baselines->pooled.pooled);
    add_row(kAlone, *trade_off.alone);
  }
  return table(headings, rows);
}

Html reading_notes(const TradeOff& trade_off) {
  const Plan& plan = trade_off.method.plan;
  Html notes = html("Alerts are the {:g}% of test rows with the highest scores. ", 100 * plan.alert_rate);
  if (trade_off.alone) {
    if (plan.repeats > 1)
      notes += html("Figures are means of {} runs, and ranges span the worst and the best. ", plan.repeats);
    notes +=
        "Both baselines are the same learner without noise. A bank alone is the mean and range of the banks' own "
        "models, each tested on all banks' rows.";
  } else {
    notes +=
        "Figures come from noised counts of the banks' test rows. Ranges are 95% intervals for that noise and for "
        "the choice of rows. There are no baselines, since nobody holds all the data.";
  }
  if (std::ranges::any_of(trade_off.budgets, &Budget::derived)) {
    notes +=
        " A hollow, derived point shows what a smaller ε would have given: it was made by adding noise to the "
        "answers of the largest budget, which the coordinator has seen.";
  }
  return small_print(notes);
}

}  // namespace

Html cell(const Measurement& estimate, Metric metric) {
  Html shown = display(metric, estimate.metrics[metric]);
  if (!estimate.intervals) return shown;
  const std::string low = display(metric, estimate.intervals->low[metric]);
  const std::string high = display(metric, estimate.intervals->high[metric]);
  return low == high ? shown : html("{} <small>{} to {}</small>", shown, low, high);
}

std::string label(const Budget& budget) { return fmt::format("ε = {}", budget.epsilon); }

ChartAxis epsilon_axis(const TradeOff& trade_off) {
  constexpr double kMargin = 1.2;
  ChartAxis axis{.label = "Privacy budget ε (smaller is more private)",
                 .logarithmic = true,
                 .least = trade_off.budgets.front().epsilon / kMargin,
                 .most = trade_off.budgets.back().epsilon * kMargin};
  for (const Budget& budget : trade_off.budgets) axis.ticks.push_back(budget.epsilon);
  return axis;
}

Html accuracy_section(const std::vector<TradeOff>& trade_offs) {
  LineChart plot{.title = "Average precision against ε",
                 .x = epsilon_axis(trade_offs.front()),
                 .y = {.label = "Average precision", .least = 0}};
  Html tables;
  int colour = 0;
  for (const TradeOff& trade_off : trade_offs) {
    const std::string name = trade_offs.size() > 1 ? describe(trade_off.method.plan.recipe) : "";
    add_lines(plot, trade_off, !name.empty(), colour++);
    tables += (name.empty() ? Html() : html("<h3>{}</h3>", name)) + budget_table(trade_off);
  }
  const Metrics& test = trade_offs.front().featured().pooled.metrics;
  const Html meaning = html(
      "Average precision measures how well frauds rise to the top of the list: 1 is perfect, and "
      "guessing scores the fraud rate, here {}.",
      test[Metric::rows] > 0 ? fmt::format("{:.2g}", test[Metric::frauds] / test[Metric::rows]) : "unknown");
  return section("What privacy costs in accuracy",
                 paragraph(meaning) + chart(plot) + tables + reading_notes(trade_offs.front()));
}

Html curves_section(const TradeOff& trade_off) {
  LineChart precision{.title = "Precision and recall",
                      .x = {.label = "Share of frauds caught (recall)", .least = 0, .most = 1},
                      .y = {.label = "Share of flagged rows that are frauds", .least = 0, .most = 1}};
  LineChart roc{.title = "ROC curve",
                .x = {.label = "Share of genuine rows flagged",
                      .logarithmic = true,
                      .least = 1e-4,
                      .most = 1,
                      .ticks = {1e-4, 1e-3, 1e-2, 0.1, 1}},
                .y = {.label = "Share of frauds caught", .least = 0, .most = 1}};
  const auto add = [&](const Line& style, const Evaluation& evaluation) {
    auto& precisions = precision.lines.emplace_back(style).points;
    auto& rates = roc.lines.emplace_back(style).points;
    for (const CurvePoint& point : evaluation.curve) {
      if (point.recall > 0) precisions.push_back({point.recall, point.precision});
      if (point.false_positive_rate > 0) rates.push_back({point.false_positive_rate, point.recall});
    }
  };
  const Budget* featured = &trade_off.featured();
  int colour = 1;
  for (const Budget* budget : std::set{&trade_off.budgets.front(), featured, &trade_off.budgets.back()}) {
    add({.name = label(*budget), .colour = budget == featured ? 0 : colour++}, budget->typical->evaluation);
  }
  if (const auto& baselines = trade_off.method.baselines) {
    add({.name = std::string(kPooled), .stroke = Stroke::dashed, .colour = kGrey}, baselines->pooled);
  }
  return section("Frauds caught against false alarms",
                 side_by_side({chart(precision), chart(roc)}) +
                     small_print("Each curve is the median run at its budget, on all banks' test rows."));
}

Html metrics_section(const TradeOff& trade_off) {
  std::vector<Heading> headings{{"Metric"}};
  std::vector<Measurement> columns;
  for (const Budget& budget : trade_off.budgets) {
    headings.push_back({label(budget), true});
    columns.push_back({budget.pooled.metrics});
  }
  if (const auto& baselines = trade_off.method.baselines) {
    headings.insert(headings.end(), {{"Pooled", true}, {"Alone", true}});
    columns.insert(columns.end(), {baselines->pooled.pooled, {trade_off.alone->metrics}});
  }
  std::vector<std::vector<Html>> rows;
  for (const Metric metric : kMetrics) {
    if (std::ranges::all_of(columns, [&](const Measurement& column) { return std::isnan(column.metrics[metric]); }))
      continue;
    auto& row = rows.emplace_back(1, title_of(metric));
    for (const Measurement& column : columns) row.push_back(cell(column, metric));
  }
  return section("Every metric",
                 table(headings, rows) +
                     small_print("From recall down, the figures are at each model's own threshold, which was chosen on "
                                 "validation rows. results.csv has them for every run and bank."));
}

}  // namespace hanse::report
