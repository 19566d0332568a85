#include "coordinator/sweep.hpp"

#include <algorithm>

#include "common/learn/calibration.hpp"
#include "common/learn/federated.hpp"
#include "coordinator/rounds.hpp"

namespace hanse {
namespace {

/// Each bank's noised counts by score on its test fold, in the order in which the banks answered.
std::vector<BankScores> evaluate(Inquiry& inquiry, const Trained& trained) {
  const double base = logit(trained.counts.rate());
  std::vector<float> edges = score_edges(std::min(base, 0.0) - 2, std::max(base, 0.0) + 5, trained.counts.frauds / 4,
                                         inquiry.deviation(1, {}, Fold::test));
  const auto threshold = static_cast<float>(std::clamp(logit(trained.threshold), -80.0, 80.0));
  *std::ranges::min_element(edges, {}, [&](float edge) { return std::abs(edge - threshold); }) = threshold;
  const Estimate answer = ask_scores(inquiry, score_query(trained.scorer, edges, Fold::test, Purpose::evaluation), 1);
  std::vector<BankScores> scores;
  scores.reserve(answer.by_bank.size());
  for (const auto& counts : answer.by_bank) {
    scores.push_back({.histogram = score_histogram(edges, counts, answer.variance / answer.by_bank.size())});
  }
  return scores;
}

RunOutcome learn_run(const Sweep& sweep, const Recipe& recipe, const RunAllotment& run, const Groundwork* groundwork,
                     Source& source) {
  Inquiry inquiry(source, run.budget);
  const Trained trained = train_by_method(inquiry, sweep.schema, recipe, groundwork);
  const Guarantee guarantee{run.epsilon, recipe.mechanism == Mechanism::gaussian ? recipe.delta : 0, recipe.mechanism,
                            sweep.schema.unit()};
  RunOutcome outcome{.run = run.run,
                     .method = run.method,
                     .epsilon = run.epsilon,
                     .repeat = run.repeat,
                     .model = {sweep.schema, trained.scorer, trained.threshold, sweep.origin, guarantee}};
  if (sweep.origin == Origin::federation) outcome.test_scores = evaluate(inquiry, trained);
  return outcome;
}

void complete(RunOutcome& outcome, const Allotment& allotment, const Rounds& rounds) {
  const auto& shared = rounds.record(outcome.method);
  const auto& own = rounds.record(outcome.run);
  if (const Recipe& recipe = allotment.recipe_of(outcome.run); allotment.methods.size() > 1) {
    outcome.method_name = fmt::format("{}-{}", name_of(recipe.model), name_of(recipe.mechanism));
  }
  outcome.derived = !own.paid_to_train;
  outcome.spending = shared.spending;
  outcome.spending.insert(outcome.spending.end(), own.spending.begin(), own.spending.end());
  std::ranges::set_union(shared.banks, own.banks, std::back_inserter(outcome.model.banks));
  for (std::size_t bank = 0; bank < outcome.test_scores.size(); ++bank)
    outcome.test_scores[bank].bank = own.last_banks[bank];
}

/// What is left to a run of the middle budget, as a multiple of the groundwork's budget.
double typical_remainder(const Plan& plan) {
  const auto [least, most] = std::ranges::minmax(plan.epsilons);
  const double ratio = plan.recipe.mechanism == Mechanism::laplace ? std::sqrt(most / least) : most / least;
  return ratio / groundwork_share(plan.recipe) - 1;
}

template <class Run>
std::vector<std::uint32_t> numbers_of(const std::vector<Run>& runs) {
  std::vector<std::uint32_t> numbers(runs.size());
  std::ranges::transform(runs, numbers.begin(), &Run::run);
  return numbers;
}

}  // namespace

SweepOutcome run_sweep(const Sweep& sweep, Consortium& banks, const std::function<void(const Progress&)>& progress) {
  const Allotment allotment = allot(sweep);
  Rounds rounds(sweep, allotment, banks);
  Progress state{.runs = allotment.runs.size()};
  const AskAll ask = [&](std::span<const Query> batch, std::size_t finished) {
    ++state.round;
    state.runs_done = finished;
    if (progress) progress(state);
    return rounds.ask(batch);
  };
  const TurnoutFor turnout = [&](std::uint32_t run) { return rounds.turnout(run); };
  std::vector<Groundwork> groundwork(allotment.groundwork.size());
  run_in_step(numbers_of(allotment.groundwork), turnout, ask, [&](std::uint32_t method, Source& source) {
    const Plan& plan = allotment.methods[method];
    Inquiry inquiry(source, allotment.groundwork[method].most);
    groundwork[method] = lay_groundwork(inquiry, sweep.schema, plan.recipe, 1, typical_remainder(plan));
  });
  SweepOutcome outcome{.runs = std::vector<RunOutcome>(allotment.runs.size())};
  run_in_step(numbers_of(allotment.runs), turnout, ask, [&](std::uint32_t number, Source& source) {
    const RunAllotment& run = allotment.at(number);
    outcome.runs[&run - allotment.runs.data()] = learn_run(
        sweep, allotment.recipe_of(number), run, groundwork.empty() ? nullptr : &groundwork[run.method], source);
  });
  for (RunOutcome& run : outcome.runs) complete(run, allotment, rounds);
  outcome.spending = rounds.spending();
  outcome.aggregation = rounds.aggregation();
  for (RunOutcome& run : outcome.runs) run.model.guarantee->honest = outcome.aggregation.value_or(Aggregation{}).honest;
  state.runs_done = state.runs;
  if (progress) progress(state);
  return outcome;
}

}  // namespace hanse
