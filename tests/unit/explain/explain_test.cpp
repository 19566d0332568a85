#include <gmock/gmock.h>

#include <bit>
#include <random>

#include "common/explain/contributions.hpp"
#include "common/explain/effects.hpp"

namespace hanse {
namespace {

constexpr std::uint32_t kInputs = 5;  // The last is a category.
constexpr std::size_t kRows = 40;

Schema schema() {
  return {.columns = {{"a"}, {"b"}, {"c"}, {.name = "d", .offset = 90}, {"kind", ColumnKind::category, {"x", "y"}}},
          .label = "fraud",
          .positive = "1"};
}

/// Random scorers and rows.
class Draw {
 public:
  explicit Draw(unsigned seed) : random_(seed) {}

  Columns rows(std::size_t count, bool with_missing) {
    Columns columns(kInputs);
    for (std::uint32_t input = 0; input < kInputs; ++input) {
      while (columns[input].size() < count) {
        const bool missing = with_missing && below(8) == 0;
        columns[input].push_back(input + 1 == kInputs ? static_cast<float>(below(4)) : missing ? NAN : number());
      }
    }
    return columns;
  }

  Scorer additive() { return {Additive{number(), features()}}; }

  Scorer quadratic() {
    Quadratic form{features()};
    form.matrix = numbers((form.features.size() + 1) * (form.features.size() + 1));
    return {form};
  }

  Scorer trees(std::vector<Scorer> parts = {}, bool shares = false) {
    Trees form{{3, 1, 0, 2, 4}, {}, shares, std::move(parts)};
    while (form.trees.size() < 4) {
      Tree& tree = form.trees.emplace_back(1);
      for (std::size_t k = 0; k < tree.size(); ++k) {
        tree[k].value = shares ? (number() + 1) / 8 : number();
        if (tree.size() > 40 || below(5) == 0) continue;
        tree[k] = {static_cast<std::uint32_t>(tree.size()), below(kInputs + form.parts.size()), number(),
                   below(2) == 0};
        tree.resize(tree.size() + 2);
      }
    }
    return {form};
  }

  Scorer any(int depth) {
    if (depth == 0) return below(3) == 0 ? quadratic() : additive();
    const std::vector parts{any(depth - 1), any(depth - 1), additive()};
    const std::array<Scorer, 5> forms{Scorer{Sum{number(), numbers(3), parts}}, Scorer{Average{parts}},
                                      Scorer{Cascade{numbers(2), parts}}, trees(parts), trees(parts, true)};
    return forms.at(below(forms.size()));
  }

 private:
  std::uint32_t below(std::size_t limit) { return random_() % limit; }
  float number() { return static_cast<float>(below(2001)) / 1000 - 1; }

  std::vector<float> numbers(std::size_t count) {
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return number(); });
    return values;
  }

  std::vector<Feature> features() {
    std::vector<Feature> all(1 + below(6));
    for (Feature& feature : all) {
      const std::uint32_t input = below(kInputs);
      feature = {input, input + 1 == kInputs ? std::vector<float>() : std::vector{-1.0F, -0.2F, 0.3F, 1.0F}, numbers(4),
                 number()};
    }
    return all;
  }

  std::mt19937 random_;
};

float contribution(const Contributions& contributions, std::uint32_t input, std::size_t row) {
  return contributions.by_input.contains(input) ? contributions.by_input.at(input)[row] : 0;
}

/// From the definition: the mean gain from adding the input, over every coalition of the others.
double shapley(const Scorer& scorer, const Columns& reference, const Columns& rows, std::size_t row, unsigned input) {
  constexpr unsigned kCoalitions = 1U << kInputs;
  Columns mixed(kInputs);
  for (unsigned j = 0; j < kInputs; ++j) {
    for (unsigned set = 0; set < kCoalitions; ++set)
      mixed[j].push_back((set >> j & 1) != 0 ? rows[j][row] : reference[j][0]);
  }
  std::vector<float> worth(kCoalitions);
  score(scorer, {mixed, 0, kCoalitions}, worth);
  double value = 0;
  for (unsigned set = 0; set < kCoalitions; ++set) {
    if ((set >> input & 1) != 0) continue;
    const int size = std::popcount(set);
    value += std::tgamma(size + 1) * std::tgamma(kInputs - size) / std::tgamma(kInputs + 1) *
             (worth[set | 1U << input] - worth[set]);
  }
  return value;
}

Feature line(std::uint32_t input, float slope) { return {input, {-8, 8}, {-8 * slope, 8 * slope}}; }
Tree step(std::uint32_t column, float cut, float height) { return {{1, column, cut}, {}, {.value = height}}; }

TEST(Contributions, AreShapleyValuesForScorecardsQuadraticFormsTreesAndTheirSums) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    Draw draw(seed);
    const Scorer scorer{Sum{1, {0.5, -1, 2}, {draw.additive(), draw.quadratic(), draw.trees()}}};
    const Columns reference = draw.rows(1, false), rows = draw.rows(kRows, true);
    const Contributions found = explain(scorer, reference, {rows, 0, kRows});
    for (std::size_t row = 0; row < kRows; ++row) {
      for (std::uint32_t input = 0; input < kInputs; ++input) {
        ASSERT_NEAR(contribution(found, input, row), shapley(scorer, reference, rows, row, input), 1e-4) << seed;
      }
    }
  }
}

TEST(Contributions, AddUpToTheLogOddsOfAnyNestOfScorers) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Draw draw(seed);
    const Model model{schema(), draw.any(1 + static_cast<int>(seed % 3))};
    const Columns reference = reference_row(model), rows = draw.rows(kRows, true);
    const Contributions found = explain(model.scorer, reference, {rows, 0, kRows});
    std::vector<float> expected(kRows);
    score(last_stages(model.scorer), {reference, 0, 1}, expected);
    ASSERT_NEAR(found.base, expected[0], 1e-5) << seed;
    score(model.scorer, {rows, 0, kRows}, expected);
    for (std::size_t row = 0; row < kRows; ++row) {
      double sum = found.base;
      for (const auto& [input, values] : found.by_input) sum += values[row];
      ASSERT_NEAR(sum, expected[row], 1e-3) << seed;
    }
  }
}

TEST(Contributions, OfACutOnAComparisonGoToTheColumnThatCrossedItAndStayBounded) {
  const Scorer scorer{Trees{.trees = {step(0, 0.001F, 3)}, .parts = {{Additive{.terms = {line(0, 1), line(1, -1)}}}}}};
  const Columns reference(kInputs, {0}), rows{{5.01F, -5}, {5, -5.01F}};
  const Contributions found = explain(scorer, reference, {rows, 0, 2});
  EXPECT_THAT(found.by_input.at(0), testing::ElementsAre(3, 0));
  EXPECT_THAT(found.by_input.at(1), testing::ElementsAre(0, 3));
}

TEST(Contributions, OfACascadeComeFromTheStageThatDecidedTheRow) {
  const Scorer scorer{Cascade{{1}, {{Additive{.terms = {line(0, 1)}}}, {Additive{.terms = {line(1, 1)}}}}}};
  const Columns reference(kInputs, {0}), rows{{2, -1}, {4, 4}};
  const Contributions found = explain(scorer, reference, {rows, 0, 2});
  EXPECT_THAT(found.by_input.at(0), testing::ElementsAre(0, -1));
  EXPECT_THAT(found.by_input.at(1), testing::ElementsAre(4, 0));
  EXPECT_THAT(found.by_input.at(kDroppedEarly), testing::ElementsAre(0, testing::Lt(-30)));
}

TEST(Contributions, RefuseATreeThatWouldTakeExponentialTime) {
  const Tree shared{{1}, {3}, {3}, {}, {}};
  const Columns rows(kInputs, {0});
  EXPECT_THROW(explain({Trees{{0}, {shared}}}, rows, {rows, 0, 1}), Error);
}

TEST(Reference, IsWhereACurveIsZeroAndElseWhereTreesFindLittleRisk) {
  const Scorer curves{Additive{.terms = {{0, {0, 4, 100}, {-1, 3, 4}}, {4, {}, {2, -0.1F, 1, 1}}}}};
  const Scorer trees{Trees{{1}, {step(0, 0.5, 2), step(0, 1.5, 1), step(0, 2.5, 1), step(0, 3.5, 1)}}};
  const Columns row = reference_row({schema(), {Sum{0, {1, 1}, {curves, trees}}}});
  EXPECT_EQ(row[0][0], 1);
  EXPECT_EQ(row[1][0], 0);
  EXPECT_EQ(row[4][0], 1);
}

TEST(Effects, AreInTheColumnsOwnUnitsWithLevelsAndTheMissingValue) {
  const Scorer scorer{Additive{-2, {{4, {}, {0, 0.5, 0.25, -0.5}}, {3, {0, 2, 4}, {-4, 0, 8}, 7}}}};
  const Effects effects = effects_of({schema(), scorer});
  const auto bars = [](const Effect& effect) {
    std::string text = effect.input + " against " + effect.reference;
    for (const EffectPoint& point : effect.points) text += fmt::format(", {} {}", point.value, point.alone);
    return text;
  };
  ASSERT_EQ(effects.inputs.size(), 2);
  EXPECT_EQ(effects.base, -2);
  EXPECT_EQ(bars(effects.inputs[0]), "d against 92, 90 -4, 92 0, 94 8, missing 7");
  EXPECT_EQ(bars(effects.inputs[1]), "kind against x, x 0, y 0.5, other 0.25, missing -0.5");
}

TEST(Effects, OfACutThatOnlySetsMissingValuesApartHaveNoHugeNumber) {
  const Tree tree{{1, 0, std::numeric_limits<float>::max(), true}, {}, {.value = 2}};
  const std::vector<EffectPoint> points = effects_of({schema(), {Trees{{0}, {tree}}}}).inputs.at(0).points;
  ASSERT_EQ(points.size(), 2);
  EXPECT_EQ(points[0].value, "0");
  EXPECT_EQ(points[1].alone, 2);
}

TEST(Effects, ShowAnInteractionThatTheReferenceRowHides) {
  const Tree both{{1, 0, 0.5}, {}, {3, 1, 0.5}, {}, {.value = 4}};
  for (const Effect& effect : effects_of({schema(), {Trees{{0, 1}, {both}}}}).inputs) {
    EXPECT_EQ(effect.points.at(1).alone, 0);
    EXPECT_EQ(effect.points.at(1).mean, 1);  // The other input is high in a quarter of the made-up rows.
  }
}

}  // namespace
}  // namespace hanse
