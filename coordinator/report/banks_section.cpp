// The report's section on each bank: what it gains in a simulation, and who took part in a pilot.
#include <algorithm>

#include "coordinator/report/sections.hpp"

namespace hanse::report {
namespace {

constexpr std::size_t kMostBanksInChart = 8;
constexpr double kLeastGain = 0.005;

/// Coloured only where every repeat agrees on the sign.
Html gain_badge(const Measurement& shared, double alone) {
  const double gain = shared.metrics[kHeadline] - alone;
  if (std::isnan(gain)) return "–";
  const Intervals range = shared.intervals.value_or(Intervals{shared.metrics, shared.metrics});
  Tone tone = Tone::plain;
  if (gain >= kLeastGain && range.low[kHeadline] > alone) tone = Tone::good;
  if (gain <= -kLeastGain && range.high[kHeadline] < alone) tone = Tone::bad;
  return badge(tone, html("{:+.3f}", gain));
}

Html gain_chart(const Results& results, const TradeOff& trade_off) {
  LineChart plot{.title = "Gain over training alone, on the bank's own test rows",
                 .x = epsilon_axis(trade_off),
                 .y = {.label = "Change in average precision"}};
  for (std::size_t bank = 0; bank < results.banks.size(); ++bank) {
    const double alone = trade_off.method.baselines->alone[bank].banks[bank].metrics[kHeadline];
    if (std::isnan(alone)) continue;
    Line line{.name = results.banks[bank].name, .stroke = Stroke::marked};
    for (const Budget& budget : trade_off.budgets) {
      line.points.push_back({budget.epsilon, budget.banks[bank].metrics[kHeadline] - alone});
    }
    plot.lines.push_back(line);
  }
  plot.lines.push_back({"No change", {{*plot.x.least, 0}, {*plot.x.most, 0}}, Stroke::dashed, kGrey});
  return chart(plot);
}

Html prospects(const Results& results, const TradeOff& trade_off) {
  if (!trade_off.method.joining) return {};
  std::vector<std::vector<Html>> rows;
  for (std::size_t bank = 0; bank < results.banks.size(); ++bank) {
    const auto [alone, shared, refined] = trade_off.method.joining->banks[bank];
    Measurement joined;
    joined.metrics[kHeadline] = refined;
    rows.push_back({html("<b>{}</b>", results.banks[bank].name), display(kHeadline, alone), display(kHeadline, shared),
                    display(kHeadline, refined), gain_badge(joined, alone)});
  }
  return paragraph(html("What does a bank gain by joining? Average precision on its own test rows, for its best effort "
                        "alone (boosted trees or the shared learner, on its exact rows), for one typical shared model "
                        "at {}, and for that model refined at home with {}, which spends no budget.",
                        label(trade_off.featured()), code("hanse fit --start"))) +
         table({{"Bank"}, {"Best alone", true}, {"Shared", true}, {"Shared, then refined", true}, {"Gain", true}},
               rows);
}

Html gains(const Results& results, const TradeOff& trade_off) {
  const Budget& budget = trade_off.featured();
  std::vector<std::vector<Html>> rows;
  for (std::size_t bank = 0; bank < results.banks.size(); ++bank) {
    const Holding holding = results.banks[bank].holding.value_or(Holding{});
    const Evaluation& alone = trade_off.method.baselines->alone[bank];
    const Measurement& shared = budget.banks[bank];
    rows.push_back({html("<b>{}</b><br><small>{}</small>", results.banks[bank].name, holding.source),
                    display(Metric::rows, holding.training_rows), display(Metric::frauds, holding.training_frauds),
                    cell(shared, Metric::frauds), cell(alone.banks[bank], kHeadline), cell(shared, kHeadline),
                    gain_badge(shared, alone.banks[bank].metrics[kHeadline]),
                    gain_badge(budget.pooled, alone.pooled.metrics[kHeadline])});
  }
  const bool drawable = results.banks.size() <= kMostBanksInChart && trade_off.budgets.size() > 1;
  return prospects(results, trade_off) +
         paragraph(
             html("Like for like, on each bank's own test rows: the same learner alone without noise, and the shared "
                  "model at {}. The last column tests both on all banks' rows, which hold kinds of fraud that a "
                  "bank may not have met yet.",
                  label(budget))) +
         table({{"Bank"},
                {"Training rows", true},
                {"Training frauds", true},
                {"Test frauds", true},
                {"Alone", true},
                {"Shared", true},
                {"Gain on own rows", true},
                {"Gain on all rows", true}},
               rows) +
         (drawable ? gain_chart(results, trade_off) : Html()) +
         small_print(
             "A bank that already has many frauds of every kind gains little from sharing, and can lose to the "
             "noise. A figure that rests on few test frauds is uncertain.");
}

Html attendance(const Results& results, const Budget& budget) {
  const std::array columns{Metric::rows, Metric::frauds, kHeadline, Metric::roc_auc, Metric::alert_recall};
  std::vector<Heading> headings{{"Bank"}, {"Status"}};
  for (const Metric metric : columns) headings.push_back({title_of(metric), true});
  std::vector<std::vector<Html>> rows;
  for (std::size_t bank = 0; bank < results.banks.size(); ++bank) {
    const std::string& name = results.banks[bank].name;
    const bool left = std::ranges::contains(results.missing, name, &Absence::bank);
    rows.push_back(
        {html("<b>{}</b>", name), left ? badge(Tone::warning, "left early") : badge(Tone::good, "took part")});
    for (const Metric metric : columns) rows.back().push_back(cell(budget.banks[bank], metric));
  }
  Html content =
      paragraph(html("The shared model at {} on each bank's own test rows. Counts are noised too.", label(budget))) +
      table(headings, rows);
  for (const auto& [bank, reason] : results.missing)
    content += notice(Tone::warning, html("<b>{}</b>: {}", bank, reason));
  return content;
}

}  // namespace

Html banks_section(const Results& results, const TradeOff& trade_off) {
  return trade_off.method.baselines ? section("What each bank gains or loses", gains(results, trade_off))
                                    : section("Who took part", attendance(results, trade_off.featured()));
}

}  // namespace hanse::report
