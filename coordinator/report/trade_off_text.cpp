// The trade-off table for a terminal.
#include "coordinator/report/trade_off.hpp"

namespace hanse {
namespace {

constexpr std::string_view kLine = "  {:<20}{:>18}{:>18}{:>11}{:>10}{:>16}\n";

std::string line(const std::string& name, const Measurement& estimate, double pooled_score) {
  const auto shown = [](const Metrics& metrics, Metric metric) { return display(metric, metrics[metric]); };
  const auto& [metrics, range] = estimate;
  return fmt::format(kLine, name, shown(metrics, kHeadline),
                     range ? shown(range->low, kHeadline) + " to " + shown(range->high, kHeadline) : "",
                     pooled_score > 0 ? fmt::format("{:.0f}%", 100 * metrics[kHeadline] / pooled_score) : "",
                     shown(metrics, Metric::roc_auc), shown(metrics, Metric::alert_recall));
}

}  // namespace

std::string trade_off_text(const Results& results) {
  std::string text;
  for (const Method& method : results.methods) {
    const TradeOff trade_off(method);
    text += fmt::format("Model: {}\n", describe(method.plan.recipe));
    text += fmt::format(kLine, "", "average precision", "range", method.baselines ? "of pooled" : "", "ROC AUC",
                        fmt::format("caught in {:g}%", 100 * method.plan.alert_rate));
    for (const Budget& budget : trade_off.budgets) {
      text += line(fmt::format("ε = {}", budget.epsilon), budget.pooled, trade_off.pooled_score);
    }
    if (method.baselines) {
      text += line("pooled, no privacy", method.baselines->pooled.pooled, trade_off.pooled_score);
      text += line("a bank alone", *trade_off.alone, trade_off.pooled_score);
    }
    text += fmt::format("\n{}\n", trade_off.verdict());
  }
  const auto& masked = results.aggregation;
  if (masked) {
    text += fmt::format("With secure aggregation, the guarantee holds if {} of the {} banks are honest.\n",
                        masked->honest, masked->banks);
  }
  return text + fmt::format("Each run costs a bank at most its ε, and all runs together cost {}.\n",
                            Bill(results.spending, results.plan().recipe.delta).text());
}

}  // namespace hanse
