#include "app/attack/attack.hpp"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <cmath>

#include "app/simulation/output_folder.hpp"
#include "certs/authority.hpp"
#include "common/base/interrupt.hpp"
#include "participant/gate.hpp"

namespace hanse::attack {
namespace {

// A batch at the highest ε stays within what a ledger lets one run cost.
constexpr std::size_t kBatch = 1000;
constexpr double kLeastClaim = 0.01;
constexpr double kMostClaim = 8;
constexpr std::size_t kLeastTrials = 100;
constexpr std::size_t kMostTrials = 1'000'000;

double delta_of(const Case& one, const Options& options) { return one.rho ? options.delta : 0; }

std::vector<Answer> collect(const Case& one, bool planted, const Options& options, const Target& target) {
  Batch batch{.silo = probe_silo(one.unit, planted), .delta = delta_of(one, options)};
  const std::size_t wanted = options.practice() + options.trials;
  std::vector<Answer> answers;
  while (answers.size() < wanted) {
    HoldInterrupt::check();
    batch.queries.resize(std::min(kBatch, wanted - answers.size()), one.probe.query);
    for (std::uint32_t sequence = 0; Query& query : batch.queries) query.sequence = sequence++;
    if (options.seed) {
      batch.seed = fmt::format("{} {} {} {} {} {}", *options.seed, one.probe.name, name_of(one.mechanism()),
                               name_of(one.unit), planted, answers.size());
    }
    std::ranges::move(target(batch), std::back_inserter(answers));
  }
  return answers;
}

std::vector<double> mean_of(std::span<const Answer> answers) {
  std::vector<double> mean(answers.front().values.size());
  for (const Answer& answer : answers) {
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += static_cast<double>(answer.values[i]) / answers.size();
  }
  return mean;
}

// The log-likelihood ratio, which is the best test there is (Neyman and Pearson). Its two centres are learned from the
// practice trials, so the attack relies on none of the arithmetic that it checks.
Scores score_trials(const Case& one, const Options& options, const Target& target) {
  const std::vector<Answer> without = collect(one, false, options, target);
  const std::vector<Answer> with = collect(one, true, options, target);
  const std::vector<double> absent = mean_of(std::span(without).first(options.practice()));
  const std::vector<double> present = mean_of(std::span(with).first(options.practice()));
  const auto surprise = [&](double gap) { return one.mechanism() == Mechanism::laplace ? std::abs(gap) : gap * gap; };
  const auto score = [&](const Answer& answer) {
    double ratio = 0;
    for (std::size_t i = 0; i < absent.size(); ++i) {
      ratio += surprise(answer.values[i] - absent[i]) - surprise(answer.values[i] - present[i]);
    }
    return ratio;
  };
  Scores scores;
  std::ranges::transform(without, std::back_inserter(scores.without), score);
  std::ranges::transform(with, std::back_inserter(scores.with), score);
  return scores;
}

std::vector<Case> cases_for(const Options& options) {
  const Epsilon epsilon = to_epsilon(options.epsilon);
  const Rho rho = rho_within(epsilon, options.delta);
  std::vector<Case> cases;
  for (const Cost& cost : {Cost(epsilon), Cost(rho)}) {
    for (Probe& probe : probes()) {
      probe.query.cost = cost;
      for (const Unit unit : {Unit::row, Unit::customer}) {
        Case& one = cases.emplace_back(Case{probe, unit, {epsilon.value()}});
        if (one.mechanism() == Mechanism::gaussian) one.rho = Claim{rho.value()};
      }
    }
  }
  return cases;
}

void check(const Options& options) {
  if (!(options.epsilon >= kLeastClaim && options.epsilon <= kMostClaim)) {
    fail("--epsilon is {}: it must be from {} to {}", options.epsilon, kLeastClaim, kMostClaim);
  }
  if (!(options.delta > 0 && options.delta <= kMostDelta)) {
    fail("--delta is {}: it must be above 0 and at most {}", options.delta, kMostDelta);
  }
  if (options.trials < kLeastTrials || options.trials > kMostTrials) {
    fail("--trials is {}: it must be from {} to {}", options.trials, kLeastTrials, kMostTrials);
  }
}

}  // namespace

std::size_t Outcome::violations() const { return std::ranges::count_if(cases, &Case::is_violation); }

double Outcome::risk_of_each() const {
  return kRisk / (cases.size() + std::ranges::count(cases, Mechanism::gaussian, &Case::mechanism));
}

std::vector<Answer> ask_gate(const Batch& batch) {
  static const auto keyring = std::make_shared<Keyring>(Authority::create("attack").throwaway({"attacked"}));
  const Query& query = batch.queries.front();
  const auto times = [&]<class Amount>(Amount one) { return Cost(Amount{one.units * std::ssize(batch.queries)}); };
  const Offer offer{.job = "attack",
                    .schema_hash = batch.silo->schema().hash(),
                    .kinds = {query.kind()},
                    .runs = {{.most = {std::visit(times, query.cost)}}}};
  const OutputFolder scratch(std::filesystem::temp_directory_path());
  const Policy policy{.budget = {1'000'000 * Epsilon::kUnitsInOne}, .delta = batch.delta};
  const auto gate =
      Gate::for_simulation({.folder = scratch.draft(), .policy = policy, .keyring = keyring}, batch.silo, batch.seed);
  if (const Admission admission = gate->admit(offer); admission.verdict != Admission::Verdict::accepted) {
    fail("the gate refused the attack's job: {}", admission.reason);
  }
  return gate->answer(offer.job, batch.queries).answers;
}

Outcome run(const Options& options, const Target& target) {
  check(options);
  Outcome outcome{options, cases_for(options)};
  const double risk = outcome.risk_of_each();
  const double most = least_epsilon(proven_rates({options.trials, options.trials, 0}, risk), options.delta);
  if (most <= options.epsilon) {
    fail("{} trials cannot show an ε above {:.2f}, so even a gate without noise would pass: raise --trials",
         options.trials, most);
  }
  const HoldInterrupt hold;
  tbb::parallel_for_each(outcome.cases, [&](Case& one) {
    const Scores scores = score_trials(one, options, target);
    const auto epsilon = [&](Rates rates) { return least_epsilon(rates, delta_of(one, options)); };
    one.epsilon.bound = lower_bound(scores, options.practice(), risk, epsilon);
    if (one.rho) one.rho->bound = lower_bound(scores, options.practice(), risk, least_rho);
  });
  return outcome;
}

}  // namespace hanse::attack
