// The report's sections on what was spent and what it guarantees.
#include <algorithm>
#include <map>

#include "coordinator/report/sections.hpp"

namespace hanse::report {
namespace {

constexpr std::array kSteps{"Scaling the columns", "Training", "Choosing the threshold", "Measuring accuracy",
                            "Profile"};
static_assert(kSteps.size() == kNames<Purpose>.size());

/// In the unit that adds up: ε under Laplace noise and ρ under Gaussian.
double additive_cost(const Spending& one, const Bill& bill) {
  return bill.delta > 0 ? to_rho(one.cost).value() : std::get<Epsilon>(one.cost).value();
}

Html steps_table(const RunOutcome& run, double delta) {
  struct Step {
    std::size_t queries = 0;
    double cost = 0;
  };
  const Bill bill(run.spending, delta);
  std::map<std::pair<Fold, Purpose>, Step> steps;
  PerFold<double> folds{};
  for (const Spending& one : run.spending) {
    Step& step = steps[{one.fold, one.purpose}];
    ++step.queries;
    step.cost += additive_cost(one, bill);
    folds.at(std::to_underlying(one.fold)) += additive_cost(one, bill);
  }
  std::vector<std::vector<Html>> rows;
  rows.reserve(steps.size());
  for (const auto& [key, step] : steps) {
    rows.push_back({kSteps.at(std::to_underlying(key.second)), name_of(key.first), html("{}", step.queries),
                    html("{:.3g}", step.cost), meter(step.cost / std::ranges::max(folds))});
  }
  return table({{"Step"}, {"Fold"}, {"Queries", true}, {bill.delta > 0 ? "ρ" : "ε", true}, {"Share of the run's cost"}},
               rows);
}

Html runs_table(const Results& results) {
  std::vector<Heading> headings{{"Charged to each bank, as ε"}};
  for (const char* fold : {"Train fold", "Validation fold", "Test fold", "Cost"}) headings.push_back({fold, true});
  std::vector<std::vector<Html>> rows;
  const auto add_row = [&](const Html& name, const Bill& bill) {
    auto& row = rows.emplace_back(1, name);
    for (const double fold : bill.folds) row.push_back(html("{:.5g}", fold));
    row.push_back(html("<b>{:.5g}</b>", bill.epsilon));
  };
  for (const Method& method : results.methods) {
    std::map<double, const RunOutcome*> dearest;
    const auto bill_of = [&](const RunOutcome* run) { return Bill(run->spending, method.plan.recipe.delta); };
    for (const RunResult& run : method.runs) {
      const RunOutcome*& known = dearest[run.outcome.epsilon];
      if (known == nullptr || bill_of(&run.outcome).epsilon > bill_of(known).epsilon) known = &run.outcome;
    }
    const std::string name = results.methods.size() > 1 ? describe(method.plan.recipe) : "";
    for (const auto& [epsilon, run] : dearest) {
      add_row(html("One run at ε = {} <small>{}</small> {}", epsilon, name,
                   run->derived ? badge(Tone::plain, "derived") : Html()),
              bill_of(run));
    }
  }
  add_row(html("<b>All runs together</b>"), Bill(results.spending, results.plan().recipe.delta));
  return table(headings, rows);
}

std::string odds_factor(double epsilon) {
  return epsilon < std::log(1e6) ? fmt::format("a factor of {:.{}f}", std::exp(epsilon), epsilon < 3 ? 2 : 0)
                                 : "a factor of over a million, which promises nothing in practice";
}

std::string retries_note(const std::optional<Aggregation>& masked) {
  if (!masked || masked->retries == 0) return "";
  return fmt::format(" After a drop-out, masked queries were asked and paid for again: the total has {} more for that.",
                     masked->retries);
}

Html against_whom(const std::optional<Aggregation>& masked) {
  if (!masked)
    return "It is each bank's own. It holds against the coordinator and all other banks together, whatever they send.";
  return html(
      "It rests on secure aggregation among {0} banks. It holds against the coordinator and the remaining banks "
      "together if at least {1} of the {0} are honest: they add their share of the noise, and keep it and their keys "
      "secret.",
      masked->banks, masked->honest);
}

Html whose_noise(const std::optional<Aggregation>& masked) {
  if (!masked) return "Each bank adds its own noise, keeps its own ledger and signs a log of what it was asked.";
  return html(
      "Each bank adds 1/{} of the noise, or more after a drop-out, and masks its answers, so the coordinator sees only "
      "sums. A bank's own metrics and coefficients take the whole noise. Each keeps its own ledger and signed log.",
      masked->honest);
}

}  // namespace

Html spending_section(const Results& results, const TradeOff& trade_off) {
  const Budget& budget = trade_off.featured();
  return section(
      "Where the budget went",
      paragraph(
          html("Every answer that a bank gives is charged. A {} lies in one fold only, so the cost is that of the "
               "dearest fold and not their sum.",
               name_of(results.unit()))) +
          html("<h3>One run at {}</h3>", label(budget)) +
          steps_table(budget.typical->outcome, trade_off.method.plan.recipe.delta) + html("<h3>The whole job</h3>") +
          runs_table(results) +
          small_print(results.origin == Origin::federation
                          ? "A query that several runs share counts in each run's line and once in the total." +
                                retries_note(results.aggregation)
                          : "Accuracy and baselines were measured exactly and not charged, which only a simulation can "
                            "do. Choose ε here, and a pilot then needs one run."));
}

Html guarantee_section(const Results& results, const TradeOff& trade_off) {
  const Budget& budget = trade_off.featured();
  const Bill total(results.spending, results.plan().recipe.delta);
  const bool pilot = results.origin == Origin::federation;
  const bool by_customer = results.unit() == Unit::customer;
  const std::string_view unit = by_customer ? "one customer, with all of their rows," : "one row";
  Html meaning = html(
      "Whatever a bank sends in a run would have been nearly as likely had {} been added to its table or "
      "removed from it. At {}, seeing all of it moves anyone's odds about that {} by at most {}.",
      unit, label(budget), name_of(results.unit()), odds_factor(budget.epsilon));
  if (total.delta > 0) meaning += html(" This bound has a slack of δ = {:g} in probability.", total.delta);
  if (trade_off.method.runs.size() > 1 || results.methods.size() > 1 || !retries_note(results.aggregation).empty()) {
    meaning += html(" For someone who sees every answer{}, the budget is {}: {}.",
                    pilot ? ", as the coordinator did" : "", total.text(), odds_factor(total.epsilon));
  }
  const std::vector<Html> covered{
      against_whom(results.aggregation),
      "It covers every answer and all that is made from them: counts, scaling, the model and its threshold.",
      whose_noise(results.aggregation)};
  std::vector<Html> not_covered{
      "A customer of two banks is counted at each, so the two budgets add up for that person.",
      "It covers the columns as a bank supplies them. Where a column was computed from other rows, those rows have "
      "more influence than is counted.",
      "Patterns common to many rows, such as a bank's rough size and fraud rate, are meant to be learned."};
  if (results.aggregation)
    not_covered.emplace_back(
        "Collusion beyond that: with fewer honest banks, the coordinator can see a sum with too little noise.");
  if (results.aggregation && total.delta > 0)
    not_covered.emplace_back(
        "In a masked sum with Gaussian noise, a customer of two banks costs somewhat more than both budgets.");
  if (!by_customer)
    not_covered.emplace_back(
        "A customer with k rows has a budget of k times ε. Name a customer column to protect customers as a whole.");
  if (!pilot)
    not_covered.emplace_back(
        "This simulation's own outputs. They show what a pilot would give, and hold exact figures from the data.");
  return section("What the guarantee means",
                 paragraph(meaning) + side_by_side({html("<h3>What it covers</h3>") + bullets(covered),
                                                    html("<h3>What it does not cover</h3>") + bullets(not_covered)}));
}

}  // namespace hanse::report
