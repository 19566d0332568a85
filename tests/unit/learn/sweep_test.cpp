// The learner and the sweep, over banks in this process.
#include "coordinator/sweep.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "common/learn/scaling.hpp"
#include "participant/baseline.hpp"
#include "tests/support/banks.hpp"
#include "tests/support/tables.hpp"

namespace hanse {
namespace {

using testing::average_precision;
using testing::Banks;
using testing::small_schema;
using testing::small_table;

SweepOutcome simulate(Banks& banks, Plan plan) {
  return run_sweep({.schema = small_schema(), .plan = std::move(plan), .origin = Origin::simulation}, banks, {});
}

const Table& test_rows() {
  static const Table kRows = small_table(40'000, 99);
  return kRows;
}

/// Of the model that made the rows.
double best_precision() {
  static const double kBest = average_precision(
      {Additive{0, {{0, {-10, 10}, {-15, 15}}, {1, {-60, 140}, {5, -5}}, {2, {}, {0, 1, 0, 0}}}}}, test_rows());
  return kBest;
}

double predicted_over_true_rate(const Scorer& scorer) {
  std::vector<float> scores(test_rows().size());
  score(scorer, test_rows().rows(), scores);
  probabilities(scores, scores);
  return std::reduce(scores.begin(), scores.end(), 0.0) / std::ranges::count(test_rows().labels, Label::fraud);
}

double spent(std::span<const Query> asked, Fold fold, std::optional<std::uint32_t> run = {}) {
  Epsilon sum;
  for (const Query& query : asked) {
    if (query.fold == fold && query.run == run.value_or(query.run)) sum = sum + std::get<Epsilon>(query.cost);
  }
  return sum.value();
}

TEST(Learner, ApproachesTheNoiselessFitAsEpsilonGrows) {
  Banks banks(small_schema(), small_table(60'000), 3);
  const auto runs = simulate(banks, {.epsilons = {0.01, 100}, .repeats = 3}).runs;
  const double noiseless = average_precision(train_without_noise(banks.silos(), {}, 1).scorer, test_rows());
  std::array<double, 2> means{};
  for (const RunOutcome& run : runs) means[run.epsilon > 1] += average_precision(run.model.scorer, test_rows()) / 3;
  EXPECT_NEAR(noiseless, best_precision(), 0.01);
  EXPECT_NEAR(means[1], noiseless, 0.01);
  EXPECT_LT(means[0], means[1] - 0.01);
}

TEST(Learner, FindsTheTrueModelAtTheTrueRateWithEachSetting) {
  Banks banks(small_schema(), small_table(100'000), 3);
  for (const Recipe& recipe : std::vector<Recipe>{{},
                                                  {.share = Share::coefficients},
                                                  {.sampling = Sampling::none},
                                                  {.sampling = Sampling::uniform},
                                                  {.sampling = Sampling::mmse},
                                                  {.mechanism = Mechanism::gaussian},
                                                  {.share = Share::coefficients, .mechanism = Mechanism::gaussian}}) {
    const Scorer scorer = simulate(banks, {.recipe = recipe, .epsilons = {2}}).runs[0].model.scorer;
    EXPECT_NEAR(average_precision(scorer, test_rows()), best_precision(), 0.02);
    EXPECT_NEAR(predicted_over_true_rate(scorer), 1, 0.1);
  }
}

TEST(Learner, GivesAValidModelAtAnyBudgetFromAnyRows) {
  std::vector<Table> tables{small_table(0),    small_table(1),    small_table(40),  small_table(3000),
                            small_table(3000), small_table(3000), small_table(3000)};
  std::ranges::fill(tables[3].labels, Label::genuine);
  std::ranges::fill(tables[4].inputs[0], NAN);
  std::ranges::fill(tables[4].inputs[1], 7);
  for (std::size_t row = 0; row < 3000; ++row) {
    tables[5].inputs[0][row] = tables[5].inputs[1][row] = tables[5].labels[row] == Label::fraud ? 3e38F : -1e-42F;
    tables[6].labels[row] = row == 0 ? Label::genuine : Label::fraud;
  }
  for (const Table& table : tables) {
    Banks banks(small_schema(), table, 3);
    std::vector<Model> models{train_without_noise(banks.silos(), {}, 1)};
    for (const Recipe& recipe :
         std::vector<Recipe>{{}, {.share = Share::coefficients}, {.mechanism = Mechanism::gaussian}}) {
      for (auto& run : simulate(banks, {.recipe = recipe, .epsilons = {0.01, 1, 1000}, .repeats = 4}).runs) {
        models.push_back(run.model);
      }
    }
    for (const Model& model : models) EXPECT_NO_THROW(parse_model(to_text(model), "model")) << table.size();
  }
}

TEST(Learner, FindsTheTrueModelWhereEachCustomerHasManyRows) {
  Schema schema = small_schema();
  schema.customer = "customer";
  Table table = small_table(120'000);
  for (std::size_t row = 0; row < table.size(); ++row) table.customers.push_back(row % 3000);
  Banks banks(schema, table, 3);
  const auto outcome = run_sweep({schema, {.epsilons = {8}, .repeats = 3}, Origin::simulation}, banks, {});
  for (const RunOutcome& run : outcome.runs) {
    EXPECT_EQ(run.model.guarantee->unit, Unit::customer);
    EXPECT_NEAR(average_precision(run.model.scorer, test_rows()), best_precision(), 0.02);
    EXPECT_NEAR(predicted_over_true_rate(run.model.scorer), 1, 0.3);
  }
}

TEST(Scaling, FindsANumberOfAnySizeOrOffsetWithNoBounds) {
  for (const auto& [centre, spread] :
       {std::pair(0.0, 1.0), {93.6, 0.5}, {-5000.0, 70.0}, {1.7e9, 1e6}, {0.0, 1e-4}, {0.0, 1e13}}) {
    Table table = small_table(20'000);
    for (float& value : table.inputs[0]) value = static_cast<float>(centre + spread * value);
    std::ranges::fill(table.labels, Label::genuine);
    const Banks banks(small_schema(), table, 1);
    ExactSource source(banks.silos(), 1);
    Inquiry inquiry(source, std::nullopt);
    const Ruler ruler = learn_scaling(inquiry, small_schema().inputs(), 1).rulers[0];
    EXPECT_NEAR(ruler.centre, centre, 0.3 * spread);
    EXPECT_NEAR(std::log(ruler.spread / spread), 0, 0.5) << centre << " ± " << spread;
  }
}

TEST(Sweep, KeepsEachRunWithinItsEpsilonAndItsOffer) {
  for (const Share share : {Share::gradients, Share::coefficients}) {
    Banks banks(small_schema(), small_table(30'000), 3, {.key = "key"});
    const Sweep sweep{.schema = small_schema(),
                      .plan = {.recipe = {.share = share}, .epsilons = {0.01, 0.3, 2}, .repeats = 2}};
    const SweepOutcome outcome = run_sweep(sweep, banks, {});
    const Offer offer = offer_for(sweep);
    for (const Query& query : banks.asked) EXPECT_THAT(offer.kinds, ::testing::Contains(query.kind()));
    for (const Fold fold : {Fold::train, Fold::validation, Fold::test}) {
      for (const RunLimit& limit : offer.runs) {
        EXPECT_LE(spent(banks.asked, fold, limit.run), std::get<Epsilon>(limit.most[static_cast<int>(fold)]).value());
      }
      for (const RunOutcome& run : outcome.runs) {
        Epsilon behind;
        for (const Spending& one : run.spending)
          behind = behind + (one.fold == fold ? std::get<Epsilon>(one.cost) : Epsilon{});
        EXPECT_GT(behind.value(), 0);
        EXPECT_LE(behind, to_epsilon(run.epsilon));
      }
    }
  }
}

TEST(Sweep, OfCoefficientsCostsOnlyItsLargestBudget) {
  Banks banks(small_schema(), small_table(30'000), 3, {.key = "key"});
  const auto outcome =
      run_sweep({.schema = small_schema(), .plan = {.recipe = {.share = Share::coefficients}, .epsilons = {0.5, 1, 2}}},
                banks, {});
  for (const Fold fold : {Fold::train, Fold::validation, Fold::test}) EXPECT_LE(spent(banks.asked, fold), 2);
  for (const RunOutcome& run : outcome.runs) EXPECT_EQ(run.derived, run.epsilon < 2);
}

TEST(Sweep, AsksTheSameAgainAndTakesNoMoreRoundsForMoreRuns) {
  const auto ask = [](std::uint32_t repeats) {
    Banks banks(small_schema(), small_table(30'000), 3);
    std::size_t rounds = 0;
    run_sweep({.schema = small_schema(), .plan = {.repeats = repeats}}, banks,
              [&](const Progress& p) { rounds = p.round; });
    Bytes asked;
    for (const Query& query : banks.asked) asked += encode(query);
    return std::pair(sha256(asked), rounds);
  };
  EXPECT_EQ(ask(20), ask(20));
  EXPECT_LE(ask(20).second, ask(2).second + 2);
}

TEST(Sweep, StopsEveryRunWhenTheBanksFail) {
  struct Absent : Consortium {
    std::vector<BankAnswers> ask(std::span<const Query> /*batch*/) override { fail("no quorum"); }
  } banks;
  EXPECT_THAT([&] { run_sweep({small_schema(), {.repeats = 5}, Origin::simulation}, banks, {}); },
              ::testing::ThrowsMessage<Error>("no quorum"));
}

}  // namespace
}  // namespace hanse
