#include "coordinator/sweep.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "common/learn/calibration.hpp"
#include "common/learn/federated.hpp"
#include "coordinator/allotment.hpp"
#include "coordinator/barrier.hpp"

namespace hanse {
namespace {

Bytes content_of(Query query) {
  query.run = query.sequence = 0;
  query.cost = {};
  return encode(query);
}

/// Stands between a sweep's learners and the banks, and keeps what was spent.
class Rounds {
 public:
  Rounds(const Sweep& sweep, const Allotment& allotment, Consortium& banks)
      : sweep_(&sweep), allotment_(&allotment), banks_(&banks), records_(allotment.runs.size() + 1) {}

  std::vector<Estimate> ask(std::span<const Query> batch) {
    const std::vector<std::size_t> origins = origins_of(batch);
    std::vector<Query> asked;
    std::vector<std::size_t> places(batch.size());
    for (std::size_t q = 0; q < batch.size(); ++q) {
      const Spending spending{batch[q].purpose, batch[q].fold, batch[q].cost};
      records_[batch[q].run].spending.push_back(spending);
      if (origins[q] != q) continue;
      records_[batch[q].run].paid_to_train |= batch[q].fold == Fold::train;
      places[q] = asked.size();
      asked.push_back(batch[q]);
      spending_.push_back(spending);
    }
    const std::vector<BankAnswers> answers = banks_->ask(asked);
    std::vector<Estimate> estimates;
    estimates.reserve(batch.size());
    for (std::size_t q = 0; q < batch.size(); ++q) {
      estimates.push_back(estimate(batch[q], batch[origins[q]], answers, places[origins[q]]));
    }
    return estimates;
  }

  struct Record {
    std::vector<Spending> spending;
    std::set<std::string> banks;
    std::vector<std::string> last_banks;
    bool paid_to_train = false;
  };
  const Record& record(std::uint32_t run) const { return records_[run]; }
  const std::vector<Spending>& spending() const { return spending_; }

 private:
  // Where a federation's runs of one repeat ask the same of the training rows, only the largest budget pays.
  std::vector<std::size_t> origins_of(std::span<const Query> batch) const {
    std::vector<std::size_t> origins(batch.size());
    std::iota(origins.begin(), origins.end(), 0);
    if (!allotment_->groundwork || sweep_->plan.recipe.mechanism != Mechanism::laplace) return origins;
    std::map<std::pair<std::uint32_t, Bytes>, std::vector<std::size_t>> alike;
    for (std::size_t q = 0; q < batch.size(); ++q) {
      if (batch[q].fold != Fold::train || batch[q].run == kGroundworkRun) continue;
      alike[{allotment_->runs[batch[q].run - 1].repeat, content_of(batch[q])}].push_back(q);
    }
    for (const auto& [key, queries] : alike) {
      const std::size_t largest = std::ranges::max(queries, {}, [&](std::size_t q) { return batch[q].cost; });
      for (const std::size_t q : queries) origins[q] = largest;
    }
    return origins;
  }

  Estimate estimate(const Query& query, const Query& origin, std::span<const BankAnswers> answers, std::size_t place) {
    const Shape shape = shape_of(query);
    const Noise noise(shape.sensitivity, query.cost);
    const Noise drawn(shape.sensitivity, origin.cost);
    Record& record = records_[query.run];
    record.last_banks.clear();
    Estimate estimate;
    for (const BankAnswers& bank : answers) {
      std::vector<double> values(bank.answers[place].values.begin(), bank.answers[place].values.end());
      if (&query != &origin) {
        Random random = Random::seeded(fmt::format("{} {} {} {}", sweep_->seed, query.run, query.sequence, bank.bank));
        for (double& value : values) value += static_cast<double>(noise.top_up(drawn, random));
      }
      for (double& value : values) value *= shape.step;
      estimate.add(std::move(values), noise.variance() * shape.step * shape.step);
      record.last_banks.push_back(bank.bank);
      if (query.fold != Fold::test) record.banks.insert(bank.bank);
    }
    return estimate;
  }

  const Sweep* sweep_;
  const Allotment* allotment_;
  Consortium* banks_;
  std::vector<Record> records_;  // By run.
  std::vector<Spending> spending_;
};

/// Each bank's noised counts by score on its test fold, in the order in which the banks answered.
std::vector<BankScores> evaluate(Inquiry& inquiry, const Trained& trained) {
  const double base = logit(trained.counts.rate());
  std::vector<float> edges = score_edges(std::min(base, 0.0) - 2, std::max(base, 0.0) + 5, trained.counts.frauds / 4,
                                         inquiry.deviation(1, {}, Fold::test));
  const auto threshold = static_cast<float>(std::clamp(logit(trained.threshold), -80.0, 80.0));
  *std::ranges::min_element(edges, {}, [&](float edge) { return std::abs(edge - threshold); }) = threshold;
  const Estimate answer = inquiry.ask(score_query(trained.scorer, edges, Fold::test, Purpose::evaluation), 1);
  std::vector<BankScores> scores;
  scores.reserve(answer.by_bank.size());
  for (const auto& counts : answer.by_bank) {
    scores.push_back({.histogram = score_histogram(edges, counts, answer.variance / answer.by_bank.size())});
  }
  return scores;
}

RunOutcome learn_run(const Sweep& sweep, const RunAllotment& run, const Groundwork* groundwork, Source& source) {
  const Recipe& recipe = sweep.plan.recipe;
  Inquiry inquiry(source, run.budget);
  const Trained trained = train_by_method(inquiry, sweep.schema, recipe, groundwork);
  const Guarantee guarantee{run.epsilon, recipe.mechanism == Mechanism::gaussian ? recipe.delta : 0, recipe.mechanism,
                            sweep.schema.customer.empty() ? Unit::row : Unit::customer};
  RunOutcome outcome{.epsilon = run.epsilon,
                     .repeat = run.repeat,
                     .model = {sweep.schema, trained.scorer, trained.threshold, sweep.origin, guarantee}};
  if (sweep.origin == Origin::federation) outcome.test_scores = evaluate(inquiry, trained);
  return outcome;
}

void complete(RunOutcome& outcome, std::uint32_t run, const Rounds& rounds) {
  const auto& shared = rounds.record(kGroundworkRun);
  const auto& own = rounds.record(run);
  outcome.run = run;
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
  std::optional<Groundwork> groundwork;
  if (allotment.groundwork) {
    run_in_step(std::array{kGroundworkRun}, 1, ask, [&](std::uint32_t /*run*/, Source& source) {
      Inquiry inquiry(source, allotment.groundwork);
      groundwork = lay_groundwork(inquiry, sweep.schema, sweep.plan.recipe, 1, typical_remainder(sweep.plan));
    });
  }
  SweepOutcome outcome{.runs = std::vector<RunOutcome>(allotment.runs.size())};
  std::vector<std::uint32_t> runs(allotment.runs.size());
  std::iota(runs.begin(), runs.end(), 1);
  const std::size_t known = std::max<std::size_t>(1, rounds.record(kGroundworkRun).last_banks.size());
  run_in_step(runs, known, ask, [&](std::uint32_t run, Source& source) {
    outcome.runs[run - 1] = learn_run(sweep, allotment.runs[run - 1], groundwork ? &*groundwork : nullptr, source);
  });
  for (const std::uint32_t run : runs) complete(outcome.runs[run - 1], run, rounds);
  outcome.spending = rounds.spending();
  state.runs_done = state.runs;
  if (progress) progress(state);
  return outcome;
}

}  // namespace hanse
