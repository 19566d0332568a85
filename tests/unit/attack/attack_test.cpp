// The attack against the real gate and against faulty ones. All noise is seeded, so no result varies.
#include "app/attack/attack.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "participant/queries/sums.hpp"

namespace hanse::attack {
namespace {

using ::testing::HasSubstr;

/// A gate that adds `share` of the right noise to whatever `sums` gives, in steps.
Target faulty_gate(const std::function<std::vector<double>(const Silo&, const Question&)>& sums, double share = 1) {
  return [=](const Batch& batch) {
    const Query& query = batch.queries.front();
    const std::vector<double> exact = sums(*batch.silo, {&query});
    const Noise noise({std::llround(share * shape_of(query).sensitivity.steps)}, query.cost);
    Random random = Random::seeded(*batch.seed);
    std::vector<Answer> answers(batch.queries.size());
    for (Answer& answer : answers) {
      for (const double value : exact) answer.values.push_back(std::llround(value) + noise.draw(random));
    }
    return answers;
  };
}

std::vector<double> clipped(const Silo& silo, const Question& question) {
  const ExactSum sum = bounded_sums(silo, {&question, 1}).front();
  return {sum.values.begin(), sum.values.end()};
}

std::vector<double> unclipped(const Silo& silo, const Question& question) {
  std::vector<double> sum = unbounded_sums(silo, {&question, 1}).front();
  for (double& value : sum) value /= shape_of(*question.query).step;
  return sum;
}

std::vector<double> clipped_by_row(const Silo& silo, const Question& question) {
  Schema schema = silo.schema();
  Table table = silo.fold(Fold::train).table;
  schema.customer.clear();
  table.customers.clear();
  return clipped({schema, table, {.validation = 0, .test = 0}}, question);
}

std::string name(const Case& one) {
  return fmt::format("{}, {}, {}", one.probe.name, name_of(one.mechanism()), name_of(one.unit));
}

TEST(Attack, PassesTheRealGateAndStillSeesThePlantedUnit) {
  const Outcome outcome = run({.epsilon = 2, .trials = 600, .seed = 1});
  for (const Case& one : outcome.cases) {
    EXPECT_FALSE(one.is_violation()) << name(one);
    EXPECT_GT(one.epsilon.bound.least, one.rho ? -1 : 0.5) << name(one);
  }
  EXPECT_THAT(to_text(outcome), HasSubstr("No violation"));
}

TEST(Attack, CatchesHalfTheNoiseInEveryCaseAtItsDefaults) {
  const Outcome outcome = run({.seed = 1}, faulty_gate(clipped, 0.5));
  for (const Case& one : outcome.cases) EXPECT_TRUE(one.rho.value_or(one.epsilon).is_broken()) << name(one);
  EXPECT_THAT(to_text(outcome), HasSubstr("Violation"));
  EXPECT_THAT(to_page(outcome), HasSubstr("Violation"));
}

TEST(Attack, CatchesAGateThatDoesNotClipInEveryCase) {
  for (const Case& one : run({.trials = 200, .seed = 1}, faulty_gate(unclipped)).cases) {
    EXPECT_TRUE(one.epsilon.is_broken()) << name(one);
  }
}

TEST(Attack, CatchesAGateThatClipsRowsWhereItShouldClipCustomers) {
  for (const Case& one : run({.trials = 200, .seed = 1}, faulty_gate(clipped_by_row)).cases) {
    EXPECT_EQ(one.is_violation(), one.unit == Unit::customer) << name(one);
  }
}

TEST(Attack, ProbesEveryKindOfQuery) {
  std::set<QueryKind> kinds;
  for (const Probe& probe : probes()) kinds.insert(probe.query.kind());
  EXPECT_EQ(kinds.size(), kNames<QueryKind>.size());
}

TEST(Attack, RefusesTooFewTrialsToCatchAnything) {
  EXPECT_THAT([] { run({.epsilon = 8, .trials = 1000}); }, ::testing::ThrowsMessage<Error>(HasSubstr("--trials")));
}

TEST(Bound, APerfectTestHasTheLimitsOfTheClosedForm) {
  const Rates rates = proven_rates({.trials = 100, .hits = 100, .false_alarms = 0}, 0.05);
  const double limit = std::pow(0.025, 1.0 / 100);
  EXPECT_NEAR(rates.hit, limit, 1e-12);
  EXPECT_NEAR(rates.false_alarm, 1 - limit, 1e-12);
  EXPECT_NEAR(least_epsilon(rates, 0.01), std::log((limit - 0.01) / (1 - limit)), 1e-9);
  EXPECT_NEAR(least_rho(rates), (2 * limit - 1) * std::log(limit / (1 - limit)), 1e-9);
}

// At these rates the binomial tails beyond 81 in 263, summed in exact fractions, are 2.5% each.
TEST(Bound, RatesAreTheClopperPearsonLimits) {
  const Rates rates = proven_rates({.trials = 263, .hits = 81, .false_alarms = 81}, 0.05);
  EXPECT_NEAR(rates.hit, 0.2527, 5e-5);
  EXPECT_NEAR(rates.false_alarm, 0.3676, 5e-5);
}

TEST(Bound, ATestThatDoesWorseThanChanceProvesNothing) {
  const Rates rates = proven_rates({.trials = 100, .hits = 0, .false_alarms = 100}, 0.05);
  EXPECT_EQ(least_epsilon(rates, 0), 0);
  EXPECT_EQ(least_rho(rates), 0);
}

// Were the threshold chosen on the counted trials, the best of many would overshoot far more often than this.
TEST(Bound, PassesTheTrueLossNoMoreOftenThanItsRisk) {
  constexpr double kLooseRisk = 0.4;
  constexpr int kAttacks = 100;
  std::mt19937_64 random(1);
  int wrong = 0;
  for (int attack = 0; attack < kAttacks; ++attack) {
    Scores alike{std::vector<double>(400), std::vector<double>(400)};
    std::ranges::generate(alike.without, std::ref(random));
    std::ranges::generate(alike.with, std::ref(random));
    wrong += lower_bound(alike, 200, kLooseRisk, least_rho).least > 0;
  }
  EXPECT_LT(wrong, kLooseRisk * kAttacks);
}

}  // namespace
}  // namespace hanse::attack
