// Trees, their grower and the samplers of a bank alone.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "participant/local/binned.hpp"
#include "participant/local/ensembles.hpp"
#include "participant/local/folds.hpp"
#include "participant/local/sampling.hpp"
#include "tests/support/banks.hpp"
#include "tests/support/tables.hpp"

namespace hanse {
namespace {

float follow(const Tree& tree, float x) {
  Node node = tree[0];
  while (!node.is_leaf()) node = tree[node.left + ((std::isnan(x) ? node.missing_right : x >= node.value) ? 1 : 0)];
  return node.value;
}

TEST(Trees, EachRowGetsTheLeafAtTheEndOfItsPathWhateverTheSizeOfTheTree) {
  std::mt19937 random(1);
  const auto whole = [&] { return static_cast<float>(random() % 50); };
  for (const std::uint32_t splits : {0, 1, 31, 127, 128, 2000}) {
    Tree tree(2 * splits + 1);
    for (std::uint32_t k = 0; k < tree.size(); ++k)
      tree[k] = {k < splits ? 2 * k + 1 : 0, 0, whole(), random() % 2 == 0};
    check(tree, 1);
    std::vector<float> column(1171);
    for (float& x : column) x = random() % 5 == 0 ? NAN : whole();
    std::vector<float> sums(column.size());
    add(tree, std::array<const float*, 1>{column.data()}, sums);
    for (std::size_t row = 0; row < sums.size(); ++row) ASSERT_EQ(sums[row], follow(tree, column[row])) << splits;
  }
}

TEST(Trees, TheyScoreAlikeAfterCrossingTheWire) {
  const Table table = testing::small_table(3000);
  const Scorer scorer = fit_boosted(Examples::of(table), testing::small_schema().inputs(), {.trees = 15}, 1);
  const Query query = decode_query(encode({.body = Histogram{.scorer = scorer}}));
  EXPECT_EQ(scores_of(std::get<Histogram>(query.body).scorer, table.rows()), scores_of(scorer, table.rows()));
}

TEST(Grower, ALeafIsItsGradientOverItsWeightAndMissingValuesJoinTheirLike) {
  const std::vector<std::vector<float>> columns{{1, 2, 3, 4, NAN, NAN}};
  const BinnedRows binned(columns);
  for (const float missing : {-1.0F, 1.0F}) {
    RowHistograms source(binned, {{0, -1, 1}, {1, -1, 1}, {2, 1, 1}, {3, 1, 1}, {4, missing, 1}, {5, missing, 1}}, 1,
                         0);
    const Tree tree = grow(source, source.total(), {.depth = 3});
    ASSERT_EQ(tree.size(), 3);
    EXPECT_FLOAT_EQ(tree[0].value, 2.5F);
    EXPECT_FLOAT_EQ(follow(tree, NAN), missing * 4 / (4 + 1));
  }
}

TEST(Sampling, WeightedSubsamplesStandForAllRows) {
  const Table table = testing::small_table(100'000);
  const Examples examples = Examples::of(table);
  const Basis basis = plain_basis(table.rows(), testing::small_schema().inputs());
  for (const auto& picks : {pick_by_class(examples, {500, 500}, 1), pick_optimally(examples, basis, {20'000}, 1),
                            pick_informative(examples, std::vector<float>(table.size(), -3), 10'000, 1)}) {
    const std::array totals = take(examples, picks).examples().totals();
    EXPECT_LT(picks.size(), 25'000);
    for (const int label : {0, 1}) EXPECT_NEAR(totals[label] / examples.totals()[label], 1, 0.1);
  }
}

// Few columns are searched with a tree, and many pair by pair.
TEST(Sampling, SmoteDrawsBetweenNeighboursAndNeverBetweenClusters) {
  for (const std::size_t width : {2, 9}) {
    Table table{.inputs = std::vector<std::vector<float>>(width)};
    for (int row = 0; row < 100; ++row) {
      const auto x = static_cast<float>(row % 10 + (row < 10 ? 0 : 1000));
      for (std::size_t input = 0; input < width; ++input) table.inputs[input].push_back(input == 0 ? x : 2 * x);
      table.labels.push_back(row < 20 ? Label::fraud : Label::genuine);
    }
    const Subsample all = with_synthetic_rows(Examples::of(table), std::vector<Input>(width), 60, 1);
    EXPECT_EQ(all.examples().counts(), (std::array{80.0, 80.0}));
    for (std::size_t row = 100; row < 160; ++row) {
      const float x = all.table.inputs[0][row];
      EXPECT_LE(std::fmod(x, 1000), 9);
      EXPECT_NE(x, std::round(x));
      EXPECT_FLOAT_EQ(all.table.inputs[1][row], 2 * x);
    }
  }
}

TEST(Products, AreTheUpperTriangleForAnyWidthAndNumberOfRows) {
  std::mt19937 random(1);
  for (const auto& [width, count] : {std::pair<std::size_t, std::size_t>(1, 1), {8, 16}, {9, 37}, {19, 256}}) {
    std::vector<float> x((width + 1) * count);
    for (float& value : x) value = static_cast<float>(random() % 9) - 4;
    const float* weights = &x[width * count];
    std::vector<double> expected;
    for (std::size_t j = 0; j < width; ++j) {
      for (std::size_t k = j; k < width; ++k) {
        double& sum = expected.emplace_back(1);
        for (std::size_t i = 0; i < count; ++i) sum += weights[i] * x[j * count + i] * x[k * count + i];
      }
    }
    std::vector<double> sums(triangle(width), 1);
    simd::add_products({x.data(), width, count}, weights, sums.data());
    EXPECT_EQ(sums, expected);
  }
}

/// For each value of the one input, the share of its rows that a fold holds out.
std::map<float, double> held_shares(const std::vector<float>& values) {
  Table table{.inputs = {values}};
  for (const float value : values) table.labels.push_back(std::fmod(value, 7) < 1 ? Label::fraud : Label::genuine);
  const Folds folds(table, 1, 0);
  std::map<float, double> shares;
  for (const float value : values) shares[value] = 0;
  for (auto& [value, share] : shares) {
    share = static_cast<double>(std::ranges::count(folds.validation.table.inputs[0], value)) /
            static_cast<double>(std::ranges::count(values, value));
  }
  return shares;
}

TEST(Folds, KeepCopiesTogetherButDivideRowsThatAreMerelyCommon) {
  std::vector<float> copied(2000, -1);
  std::vector<float> coarse;
  for (int row = 0; row < 6000; ++row) {
    copied.push_back(static_cast<float>(row % 601) + 0.5F);
    coarse.push_back(static_cast<float>(row % 8));
  }
  int held = 0;
  for (const auto& [value, share] : held_shares(copied)) {
    EXPECT_TRUE(value < 0 ? std::abs(share - 0.2) < 0.05 : share == 0 || share == 1) << value;
    held += share == 1 ? 1 : 0;
  }
  EXPECT_NEAR(held, 120, 40);
  for (const auto& [value, share] : held_shares(coarse)) EXPECT_NEAR(share, 0.2, 0.06);
}

TEST(SelfTrain, InAFederationSpendsOnIterationsOnlyWhereAGainCouldShowThroughTheNoise) {
  Table table = testing::small_table(90'000);
  std::fill_n(table.labels.begin(), 40'000, Label::unlabelled);
  const auto iterates = [&](double epsilon) {
    testing::Banks banks(testing::small_schema(), table, 3);
    run_sweep({.schema = testing::small_schema(), .plan = {{.self_train = true}, {epsilon}}}, banks, {});
    return std::ranges::any_of(banks.asked,
                               [](const Query& query) { return query.selection.pseudo_labels.has_value(); });
  };
  EXPECT_TRUE(iterates(8));
  EXPECT_FALSE(iterates(0.05));
}

TEST(Evidence, BetweenEquallyGoodModelsHasUnitVariance) {
  constexpr int kTrials = 300;
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  const auto scorer = [](std::uint32_t input) { return Scorer{Additive{0, {{input, {-20, 20}, {-20, 20}}}}}; };
  double squares = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    Table table{.inputs = {{}, {}}};
    for (int row = 0; row < 1000; ++row) {
      table.labels.push_back(row % 10 == 0 ? Label::fraud : Label::genuine);
      const float common = normal(random) + (row % 10 == 0 ? 2.0F : 0.0F);
      for (auto& column : table.inputs) column.push_back(common + normal(random) / 2);
    }
    Evidence evidence;
    evidence.add(scorer(0), scorer(1), Examples::of(table));
    squares += std::pow(evidence.errors(), 2);
  }
  EXPECT_NEAR(squares / kTrials, 1, 0.25);
}

}  // namespace
}  // namespace hanse
