// Noise, sums and scores against their definitions.
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <boost/math/distributions/chi_squared.hpp>
#include <map>

#include "common/model/model.hpp"
#include "participant/queries/sums.hpp"
#include "tests/support/tables.hpp"

namespace hanse {
namespace {

using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

/// Pearson's test of seeded draws against unnormalised probabilities, in cells of `width` values.
double p_value(const std::function<std::int64_t(Random&)>& draw, const std::function<double(double)>& weight,
               int width = 1) {
  constexpr int kDraws = 200'000;
  const auto cell_of = [&](std::int64_t x) {
    return std::clamp(std::floor(static_cast<double>(x) / width), -9.0, 9.0);
  };
  std::map<double, double> expected;
  double total = 0;
  for (int x = -200 * width; x <= 200 * width; ++x) {
    expected[cell_of(x)] += weight(x);
    total += weight(x);
  }
  std::map<double, double> seen;
  Random random = Random::seeded("noise");
  for (int i = 0; i < kDraws; ++i) ++seen[cell_of(draw(random))];
  double statistic = 0;
  for (const auto& [cell, mass] : expected)
    statistic += std::pow(seen[cell] - mass / total * kDraws, 2) / (mass / total * kDraws);
  return cdf(complement(boost::math::chi_squared(18), statistic));
}

TEST(Noise, LaplaceHasItsExactDistributionAndNoOther) {
  for (const auto& [steps, epsilon, width] : {std::tuple(1, 0.7, 1), {3, 1.0, 1}, {1000, 0.123456789, 3000}}) {
    const Noise noise({steps}, to_epsilon(epsilon));
    const auto draw = [&](Random& random) { return noise.draw(random); };
    const double rate = epsilon / steps;
    EXPECT_GT(p_value(draw, [&](double x) { return std::exp(-std::abs(x) * rate); }, width), 1e-3);
    EXPECT_LT(p_value(draw, [&](double x) { return std::exp(-std::abs(x) * rate * 1.03); }, width), 1e-6);
    EXPECT_NEAR(noise.variance() * std::pow(1 - std::exp(-rate), 2) / (2 * std::exp(-rate)), 1, 1e-9);
  }
}

TEST(Noise, GaussianHasItsExactDistributionAndNoOther) {
  for (const auto& [steps, width] : {std::pair(1, 1), {500, 500}}) {
    const Noise noise({steps}, Rho{Rho::kUnitsInOne / 15});
    const auto draw = [&](Random& random) { return noise.draw(random); };
    const double variance = 7.5 * steps * steps;
    EXPECT_GT(p_value(draw, [&](double x) { return std::exp(-x * x / (2 * variance)); }, width), 1e-3);
    EXPECT_LT(p_value(draw, [&](double x) { return std::exp(-x * x / (2.1 * variance)); }, width), 1e-6);
  }
}

TEST(Noise, ATopUpGivesExactlyTheSmallerBudgetsNoise) {
  const Noise drawn({2}, to_epsilon(1.5));
  const Noise wanted({2}, to_epsilon(0.8));
  EXPECT_GT(p_value([&](Random& random) { return drawn.draw(random) + wanted.top_up(drawn, random); },
                    [](double x) { return std::exp(-0.4 * std::abs(x)); }),
            1e-3);
}

TEST(Noise, RefusesDegenerateParametersAndServesTheExtremes) {
  EXPECT_THROW(Noise({0}, to_epsilon(1)), Error);
  EXPECT_THROW(Noise({1}, Epsilon{0}), Error);
  EXPECT_THROW(Noise({1}, Rho{-1}), Error);
  Random random = Random::secret();
  for (const Cost cost : {Cost(kLeastEpsilon), Cost(kLeastRho)}) {
    const Noise noise({std::int64_t{1} << 32}, cost);
    EXPECT_LT(std::abs(static_cast<double>(noise.draw(random))), 40 * std::sqrt(noise.variance()));
  }
}

TEST(Budget, ConvertsAsCanonneKamathAndSteinkeDoAndRoundsAgainstTheSpender) {
  const Rho rho = rho_within(to_epsilon(1), 1e-6);
  EXPECT_NEAR(rho.value(), 0.024356, 1e-6);
  EXPECT_LE(epsilon_at(rho, 1e-6), 1);
  EXPECT_GT(epsilon_at(rho + Rho{1}, 1e-6), 1);
  EXPECT_EQ(to_rho(to_epsilon(1)).value(), 0.5);
  EXPECT_EQ(to_rho(Epsilon{1}), Rho{1});
}

const Feature kLine{0, {-10, 10}, {-10, 10}};

std::vector<double> real_sums(const Silo& silo, const Query& query) {
  const auto exact = bounded_sums(silo, std::array{Question{&query, 7}}).front().values;
  std::vector<double> sums(exact.begin(), exact.end());
  for (double& sum : sums) sum *= shape_of(query).step;
  return sums;
}

TEST(Sums, UnderALooseClipEqualTheirDefinitionsOnEveryInstructionSet) {
  const Silo silo = testing::small_silo(30'011);
  const Table& table = silo.fold(Fold::train).table;
  std::array<double, 5> expected{};  // The gradient, the curvature's last entry, and two class sums.
  for (std::size_t row = 0; row < table.size(); ++row) {
    const double x = table.inputs[0][row];
    const double y = static_cast<int>(table.labels[row]);
    const double p = probability(x - 2);
    const std::array terms{y - p, (y - p) * x, p * (1 - p) * x * x, y * x, y * (x >= 1)};
    std::ranges::transform(expected, terms, expected.begin(), std::plus());
  }
  const Scorer scorer{Additive{-2, {kLine}}};
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Query query{.cost = to_epsilon(1), .body = Gradient{.design = {{kLine}}, .scorer = scorer, .clip = 20}};
    const auto gradient = real_sums(silo, query);
    query.selection.importance = {.tau = 0.5, .cap = 2};
    EXPECT_NEAR(real_sums(silo, query)[0], expected[0], 5 * 0.5 * std::sqrt(table.size() / 4.0));
    query = {.cost = query.cost,
             .body = Gradient{.design = {{kLine}}, .scorer = scorer, .curvature = true, .clip = 20}};
    const double curvature = real_sums(silo, query)[2];
    query.body = Moments{.design = {{kLine}}, .clip = 20};
    const double frauds = real_sums(silo, query)[3];
    query.body = Histogram{.axes = {{0, {1}}}};
    const std::array found{gradient[0], gradient[1], curvature, frauds, real_sums(silo, query)[4]};
    for (std::size_t i = 0; i < found.size(); ++i)
      EXPECT_NEAR(found[i] / expected[i], 1, 2e-3) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Sums, ALocalFitIsWhereThePenaltyBalancesTheGradient) {
  const Silo silo = testing::small_silo(5000);
  const Query query{.cost = to_epsilon(1), .body = LocalFit{.design = {{kLine}}, .penalty = 40, .clip = 8}};
  const auto theta = real_sums(silo, query);
  const Scorer fitted = rescaled({Additive{0, {kLine}}}, theta[1], theta[0]);
  const auto gradient =
      real_sums(silo, {.cost = query.cost, .body = Gradient{.design = {{kLine}}, .scorer = fitted, .clip = 8}});
  EXPECT_LT(std::hypot(gradient[0] - 40 * theta[0], gradient[1] - 40 * theta[1]), 8.0 / 16);
}

TEST(Sums, AreNeverTakenOverMoreRowsThanKeepThemExact) {
  const auto load = [] { return Silo({}, Table{.labels = std::vector<Label>(kMostRows + 1)}, {}); };
  EXPECT_THAT(load, ThrowsMessage<Error>(HasSubstr("the limit is 134217728")));
}

TEST(Query, IsRefusedWithItsCause) {
  const auto refusal = [](const auto& body) {
    return [=] { check(Query{.cost = to_epsilon(1), .body = body}, testing::small_schema()); };
  };
  EXPECT_THAT(refusal(Moments{.clip = 0}), ThrowsMessage<Error>(HasSubstr("the clip is 0")));
  EXPECT_THAT(refusal(Moments{.design = {{{9, {0}, {0}}}}}), ThrowsMessage<Error>(HasSubstr("input 9 of 3")));
  EXPECT_THAT(refusal(Histogram{.axes = {{2, {}, 3}}}), ThrowsMessage<Error>(HasSubstr("3 levels")));
  EXPECT_THAT(refusal(LocalFit{.penalty = 1e-3}), ThrowsMessage<Error>(HasSubstr("the penalty")));
  Scorer deep;
  for (int depth = 0; depth < kDeepestScorer; ++depth) deep = {Average{{deep}}};
  EXPECT_THROW(decode_query(encode({.body = Gradient{.scorer = deep}})), std::exception);
}

std::vector<float> scores(const Scorer& scorer, const std::vector<float>& amounts) {
  const std::vector<std::vector<float>> inputs{amounts, amounts, std::vector<float>(amounts.size(), 1)};
  std::vector<float> out(amounts.size());
  score(scorer, {inputs, 0, amounts.size()}, out);
  return out;
}

TEST(Scorer, InterpolatesBetweenKnotsAndIsFlatBeyondThem) {
  const Scorer scorer{Additive{1, {{0, {0, 2, 4}, {0, 10, 0}, -7}, {2, {}, {0, 100, 0, 0}}}}};
  EXPECT_THAT(scores(scorer, {-3e38F, 1, 2, 3.5, 3e38F, NAN}), ::testing::ElementsAre(101, 106, 111, 103.5, 101, 94));
}

TEST(Model, KeepsNestedScorersThroughItsFile) {
  const Scorer line{Additive{0, {kLine}}};
  const Scorer mean{Average{{line, rescaled(line, 0, 0)}}};
  const Model model{.schema = testing::small_schema(),
                    .scorer = {Cascade{{-1, 0}, {line, line, rescaled(mean, 2, 1)}}}};
  const auto found = scores(parse_model(to_text(model), "model").scorer, {-5, -2, -0.5, 1});
  EXPECT_TRUE(std::ranges::is_sorted(found, std::less_equal())) << "dropped rows rank by stage, and within it";
  EXPECT_THAT(std::vector{found[3]}, Pointwise(FloatNear(1e-5), {2 * logit((probability(1) + 0.5) / 2) + 1}));
  EXPECT_THAT(to_text(model), HasSubstr("not a private release"));
  EXPECT_THAT([] { parse_model(R"({"format":"hanse-model","version":2})", "m.json"); },
              ThrowsMessage<Error>(HasSubstr("m.json: its format is version 2")));
}

}  // namespace
}  // namespace hanse
