// The report as a whole: the conclusion first, then the evidence.
#include <fmt/format.h>

#include <algorithm>

#include "coordinator/report/sections.hpp"

namespace hanse {
namespace {

using namespace report;

std::string counted(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

Html summary_section(const Results& results, const TradeOff& trade_off) {
  const Budget& budget = trade_off.featured();
  const auto shown = [&](Metric metric) { return display(metric, budget.pooled.metrics[metric]); };
  const char* const budget_title = trade_off.budgets.size() > 1 ? "Largest budget tried" : "Privacy budget";
  std::vector<Fact> figures{{trade_off.sufficient ? "Smallest sufficient budget" : budget_title, label(budget),
                             html("for one {}, in one run", name_of(results.unit()))},
                            {"Average precision", shown(kHeadline),
                             trade_off.alone ? html("{:.3f} pooled, {:.3f} for a bank alone", trade_off.pooled_score,
                                                    trade_off.alone->metrics[kHeadline])
                                             : Html("estimated from noised counts")},
                            {"Frauds caught", shown(Metric::alert_recall),
                             html("by reviewing {:g}% of rows", 100 * trade_off.method.plan.alert_rate)}};
  if (const auto& baselines = trade_off.method.baselines) {
    std::size_t gainers = 0;
    for (std::size_t bank = 0; bank < results.banks.size(); ++bank) {
      gainers += budget.banks[bank].metrics[kHeadline] > baselines->alone[bank].banks[bank].metrics[kHeadline] ? 1 : 0;
    }
    figures.push_back({"Banks that gain", html("{} of {}", gainers, results.banks.size()), "on their own test rows"});
  } else {
    figures.push_back({"Cost to each bank", Bill(results.spending, results.plan().recipe.delta).text(),
                       "for the whole job, evaluation included"});
  }
  Html content = html("<p class='lead'>{}</p>", trade_off.verdict()) + headline_figures(figures);
  if (!results.missing.empty()) {
    content +=
        notice(Tone::warning, html("{} missed all or part of this job.", counted(results.missing.size(), "bank")));
  }
  return section("In short", content);
}

Html setup_section(const Results& results, const TradeOff& trade_off) {
  std::vector<Fact> facts;
  for (auto [name, text] : results.circumstances) {
    name.front() = static_cast<char>(std::toupper(name.front()));
    facts.push_back({name, text});
  }
  std::vector<std::string> columns;
  columns.reserve(results.schema.columns.size());
  for (const Column& column : results.schema.columns) columns.push_back(column.name);
  for (const Behaviour& feature : results.schema.features) columns.push_back(feature.name);
  facts.push_back({"Label", html("{} = {}", results.schema.label, results.schema.fraud_text())});
  facts.push_back({"Columns", fmt::to_string(fmt::join(columns, ", "))});
  for (const Method& method : results.methods) {
    Html settings;
    for (const Setting& setting : plan_settings()) settings += html("{}={} ", setting.name, setting.get(method.plan));
    facts.push_back({"Settings", code(settings)});
  }
  facts.push_back({"Model at " + label(trade_off.featured()), code(model_path(trade_off.featured().typical->outcome))});
  return section("How this was run", fact_list(facts));
}

}  // namespace

std::string report_html(const Results& results) {
  const std::vector<TradeOff> trade_offs(results.methods.begin(), results.methods.end());
  const TradeOff& best = *std::ranges::max_element(trade_offs, {}, [](auto& one) { return one.featured().score(); });
  const bool pilot = results.origin == Origin::federation;
  return render(
      {.title = "Privacy and accuracy of a shared fraud model",
       .subtitle = html("{} of {} · {} · {}", pilot ? "Pilot" : "Simulation", counted(results.banks.size(), "bank"),
                        describe(best.method.plan.recipe), counted(best.method.runs.size(), "run")),
       .body = (pilot ? Html() : notice(Tone::warning, kNotPrivate)) + summary_section(results, best) +
               accuracy_section(trade_offs) + banks_section(results, best) + curves_section(best) +
               effects_section(trade_offs, best) + guarantee_section(results, best) + spending_section(results, best) +
               metrics_section(best) + setup_section(results, best)});
}

}  // namespace hanse
