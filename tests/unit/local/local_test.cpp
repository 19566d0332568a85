// Trees, their grower and the samplers of a bank alone.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "participant/local/binned.hpp"
#include "participant/local/ensembles.hpp"
#include "participant/local/sampling.hpp"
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
  const PlainDesign design = plain_design(table.rows(), testing::small_schema().inputs());
  for (const auto& picks : {pick_by_class(examples, {500, 500}, 1), pick_optimally(examples, design, {20'000}, 1),
                            pick_informative(examples, std::vector<float>(table.size(), -3), 10'000, 1)}) {
    const std::array totals = take(examples, picks).examples().totals();
    EXPECT_LT(picks.size(), 25'000);
    for (const int label : {0, 1}) EXPECT_NEAR(totals[label] / examples.totals()[label], 1, 0.1);
  }
}

TEST(Sampling, SmoteDrawsBetweenNeighboursAndNeverBetweenClusters) {
  Table table{.inputs = {{}, {}}};
  for (int row = 0; row < 100; ++row) {
    const auto x = static_cast<float>(row % 10 + (row < 10 ? 0 : 1000));
    table.inputs[0].push_back(x);
    table.inputs[1].push_back(2 * x);
    table.labels.push_back(row < 20 ? Label::fraud : Label::genuine);
  }
  const Subsample all = with_synthetic_rows(Examples::of(table), std::vector<Input>(2), 60, 1);
  EXPECT_EQ(all.examples().counts(), (std::array{80.0, 80.0}));
  for (std::size_t row = 100; row < 160; ++row) {
    const float x = all.table.inputs[0][row];
    EXPECT_LE(std::fmod(x, 1000), 9);
    EXPECT_NE(x, std::round(x));
    EXPECT_FLOAT_EQ(all.table.inputs[1][row], 2 * x);
  }
}

}  // namespace
}  // namespace hanse
