// Private boosted trees and forests, and counting rows where customers are the units.
#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <random>

#include "participant/queries/sums.hpp"
#include "tests/support/banks.hpp"
#include "tests/support/tables.hpp"

namespace hanse {
namespace {

using testing::average_precision;
using testing::Banks;
using ::testing::DoubleNear;
using ::testing::Pointwise;
using testing::small_schema;
using testing::small_table;

// A payment is likely a fraud where it is large beside the second number in one channel, and small beside it in the
// other, or where that number is missing at all. No sum of one-column terms can say so.
Table crossed_table(std::size_t rows, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::lognormal_distribution<float> size(4, 1);
  const auto chance = [&](double p) { return std::bernoulli_distribution(p)(random); };
  Table table{.inputs = {{}, {}, {}}};
  for (std::size_t row = 0; row < rows; ++row) {
    const float amount = size(random);
    const float usual = chance(0.01) ? NAN : size(random);
    const bool online = chance(0.5);
    const bool odd = std::isnan(usual) || (online ? amount > 8 * usual : 8 * amount < usual);
    table.inputs[0].push_back(amount);
    table.inputs[1].push_back(usual);
    table.inputs[2].push_back(online ? 1 : 0);
    table.labels.push_back(chance(odd ? 0.9 : 0.002) ? Label::fraud : Label::genuine);
  }
  return table;
}

double mean_precision(const Table& train, const Table& test, Recipe recipe) {
  recipe.mechanism = Mechanism::gaussian;
  Banks banks(small_schema(), train, 3);
  const Sweep sweep{small_schema(), {recipe, {1}, 3}, Origin::simulation};
  const Offer offer = offer_for(sweep);
  double sum = 0;
  for (const RunOutcome& run : run_sweep(sweep, banks, {}).runs) sum += average_precision(run.model.scorer, test);
  std::map<std::pair<std::uint32_t, Fold>, Rho> spent;
  for (const Query& query : banks.asked) {
    Rho& rho = spent[{query.run, query.fold}];
    rho = rho + std::get<Rho>(query.cost);
    EXPECT_LE(rho, rho_within(to_epsilon(1), recipe.delta));
    EXPECT_THAT(offer.kinds, ::testing::Contains(query.kind()));
  }
  return sum / 3;
}

TEST(Residuals, WeighEachRowByTheOddsAgainstItsLabelInItsLeaf) {
  using enum Label;
  const Table table{.inputs = {{-2, -1, 1, -1, 2, 3}, {0, 0, 0, 9, 9, NAN}, {0, 0, 0, 0, 0, 0}},
                    .labels = {genuine, fraud, genuine, genuine, fraud, fraud}};
  const Scorer amount{Additive{0, {{0, {-100, 100}, {-100, 100}}}}};
  const Query query{.cost = kLeastEpsilon,
                    .body = Histogram{.axes = {{3, {0}}},
                                      .scorer = amount,
                                      .residuals = true,
                                      .parts = {amount},
                                      .tree = {{1, 1, 5, true}, {.value = 0}, {.value = 1}}}};
  check(query, small_schema());
  const Silo silo(small_schema(), table, {.key = "key", .validation = 0, .test = 0});
  const std::vector<double> expected{
      std::exp(-2), 1, 0, 1, 0, 0, std::exp(-1), 0, 0, 0, std::exp(-2) + std::exp(-3), 0};
  EXPECT_THAT(unbounded_sums(silo, std::array{Question{&query, 1}}).front(), Pointwise(DoubleNear(1e-4), expected));
}

TEST(Residuals, KeepTheirSumUnderOptimalSubsampling) {
  const Silo silo(small_schema(), small_table(200'000), {.key = "key", .validation = 0, .test = 0});
  const Query all{.cost = kLeastEpsilon,
                  .body = Histogram{.axes = {Axis{}}, .scorer = {Additive{-4}}, .residuals = true}};
  Query few = all;
  few.selection.importance = {.tau = 0.25};
  const auto sums = unbounded_sums(silo, std::array{Question{&all, 1}, Question{&few, 1}});
  EXPECT_NEAR(sums[1][0] / sums[0][0], 1, 0.05);  // Six standard errors, with 7% of the genuine rows kept.
  EXPECT_NE(sums[1][0], sums[0][0]);
  EXPECT_DOUBLE_EQ(sums[1][2], sums[0][2]);
}

TEST(Residuals, AreTheSameWhetherOrNotTheirScoresAreRemembered) {
  const Silo silo(small_schema(), small_table(30'011), {.key = "key", .validation = 0, .test = 0});
  std::vector<Query> queries;
  for (int k = 0; k < 40; ++k) {  // More than a bank remembers.
    const Scorer scorer{Additive{-4 - 0.01F * static_cast<float>(k), {{0, {-10, 10}, {-40, 40}}}}};
    queries.push_back({.cost = kLeastEpsilon,
                       .selection = {.importance = Importance{.tau = 0.25}},
                       .body = Histogram{.axes = {{1, {40}}}, .scorer = scorer, .residuals = true}});
  }
  std::vector<Question> questions(queries.size());
  std::ranges::transform(queries, questions.begin(), [](const Query& query) { return Question{&query, 7}; });
  const auto exact = bounded_sums(silo, questions).back().values;
  for (int pass = 0; pass < 2; ++pass) EXPECT_EQ(bounded_sums(silo, std::span(questions).last(1))[0].values, exact);
}

TEST(PrivateTrees, FindWhatNoAdditiveModelCan) {
  const Table train = crossed_table(150'000, 1);
  const Table test = crossed_table(50'000, 2);
  const double logistic = mean_precision(train, test, {});
  EXPECT_LT(logistic, 0.6);
  EXPECT_GT(mean_precision(train, test, {.model = ModelKind::boosted}), 0.83);  // The truth scores 0.88.
  EXPECT_GT(mean_precision(train, test, {.model = ModelKind::forest}), logistic + 0.15);
  EXPECT_GT(mean_precision(train, test, {.model = ModelKind::boosted, .self_train = true}), 0.8);
  EXPECT_GT(mean_precision(train, test, {.model = ModelKind::boosted, .cascade = true}), logistic + 0.1);
}

TEST(PrivateTrees, LoseNothingWhereTheLogisticModelIsTheTruth) {
  const Table train = small_table(100'000);
  const Table test = small_table(50'000, 2);
  const double logistic = mean_precision(train, test, {});
  for (const ModelKind model : {ModelKind::boosted, ModelKind::forest})
    EXPECT_GT(mean_precision(train, test, {.model = model}), logistic - 0.01);
}

TEST(Customers, GetProbabilitiesAtTheRateOfRows) {
  Schema schema = small_schema();
  schema.customer = "customer";
  Table table = small_table(400'000);
  for (std::size_t row = 0; row < table.size(); ++row) table.customers.push_back(row % 20'000);
  const Table test = small_table(50'000, 2);
  for (const ModelKind model : {ModelKind::logistic, ModelKind::boosted}) {
    Banks banks(schema, table, 3);
    const Sweep sweep{schema, {{.model = model, .mechanism = Mechanism::gaussian}, {2}}, Origin::simulation};
    std::vector<float> scores(test.size());
    score(run_sweep(sweep, banks, {}).runs.front().model.scorer, test.rows(), scores);
    probabilities(scores, scores);
    const auto frauds = static_cast<double>(std::ranges::count(test.labels, Label::fraud));
    EXPECT_NEAR(std::reduce(scores.begin(), scores.end(), 0.0) / frauds, 1, 0.25) << name_of(model);
  }
}

TEST(Customers, AreEvaluatedInRowsAtEachBank) {
  Schema schema = small_schema();
  schema.customer = "customer";
  Table table = small_table(300'000);
  for (std::size_t row = 0; row < table.size(); ++row) table.customers.push_back(row % 15'000);
  Banks banks(schema, table, 3, {.key = "key"});
  const Sweep sweep{schema, {{.model = ModelKind::boosted, .mechanism = Mechanism::gaussian}, {8, 16}}};
  const RunOutcome run = run_sweep(sweep, banks, {}).runs.back();
  ASSERT_EQ(run.test_scores.size(), 3);
  for (std::size_t bank = 0; bank < 3; ++bank) {
    const std::vector<Label>& labels = banks.silos()[bank]->fold(Fold::test).table.labels;
    const ScoreHistogram& counted = run.test_scores[bank].histogram;
    const auto share = [&](const std::vector<double>& cells, Label label) {
      return std::reduce(cells.begin(), cells.end()) / static_cast<double>(std::ranges::count(labels, label));
    };
    EXPECT_NEAR(share(counted.fraud, Label::fraud), 1, 0.1);
    EXPECT_NEAR(share(counted.genuine, Label::genuine), 1, 0.1);
  }
}

}  // namespace
}  // namespace hanse
