// For every query: over neighbouring silos and hostile parameters, the exact sums differ by no more than was charged.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <random>

#include "participant/queries/sums.hpp"
#include "tests/support/tables.hpp"

namespace hanse {
namespace {

class Draws {
 public:
  explicit Draws(std::uint64_t seed) : random_(seed), hostility_(pick({0.0, 0.0, 0.01, 0.1})) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }
  bool chance(double p) { return std::bernoulli_distribution(p)(random_); }
  float normal() { return std::normal_distribution<float>()(random_); }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  float parameter(float ordinary) {
    if (!chance(hostility_)) return ordinary;
    return chance(0.1) ? pick({NAN, INFINITY, -INFINITY, 3e38F, -1.0F})
                       : pick({0.0F, 1e-44F, 1e-20F, 1e-6F, 1.0F, 1e6F});
  }
  float cell() { return chance(0.1) ? pick({NAN, 3.4e38F, -3.4e38F, 1e-44F, 0.0F, 1e9F}) : 3 * normal(); }

  std::vector<float> parameters(std::size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = parameter(std::abs(normal())) * pick({-1.0F, 1.0F});
    return values;
  }

  std::vector<float> ascending(std::size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = 4 * normal();
    std::ranges::sort(values);
    values.back() += parameter(0) * 1e30F;
    return values;
  }

  Feature feature() {
    const auto input = static_cast<std::uint32_t>(below(3));
    if (input == 2) return {input, {}, parameters(4)};
    const std::size_t knots = 1 + below(kMostKnots);
    return {input, ascending(knots), parameters(knots), parameter(normal())};
  }

  Design design() {
    Design design;
    for (std::size_t left = below(6); left > 0; --left) design.features.push_back(feature());
    if (chance(0.5)) design.transform = parameters(design.width() * design.width());
    return design;
  }

  Scorer scorer(bool nested = true) {
    if (!nested || chance(0.6)) return {Additive{parameter(normal()), design().features}};
    if (chance(0.3)) {
      const Design vectors = design();
      return {Quadratic{vectors.features, parameters(vectors.width() * vectors.width())}};
    }
    std::vector<Scorer> parts{scorer(false), scorer(false)};
    return pick<Scorer>({{Sum{parameter(0), parameters(2), parts}}, {Average{parts}}, {Cascade{parameters(1), parts}}});
  }

  Axis axis() {
    if (chance(0.3)) return {2, {}, 4};
    return {chance(0.3) ? std::nullopt : std::optional<std::uint32_t>(below(2)), ascending(1 + below(20))};
  }

  Histogram histogram(double clip) {
    Histogram histogram{.axes = {axis(), axis()}, .scorer = scorer(), .clip = clip, .residuals = chance(0.5)};
    if (chance(0.5)) return histogram;
    histogram.parts = {scorer()};
    histogram.axes.push_back({3, ascending(3)});
    const auto split = [&](std::uint32_t left) {
      return Node{left, static_cast<std::uint32_t>(below(4)), parameter(normal()), chance(0.5)};
    };
    const auto leaf = [&] { return Node{.value = parameter(pick({0.0F, 1.0F, 2.5F, 4.0F}))}; };
    histogram.tree = {split(1), split(3), leaf(), leaf(), leaf()};
    return histogram;
  }

  Query query(QueryKind kind) {
    Query query{.cost = chance(0.5) ? Cost(Epsilon{1'000'000}) : Cost(Rho{1'000'000})};
    for (float& rate : query.selection.rates) rate = parameter(pick({1.0F, 1.0F, 0.5F}));
    for (float& weight : query.selection.weights) weight = parameter(pick({1.0F, 0.3F, 40.0F}));
    if (chance(0.4)) {
      const float low = parameter(normal());
      query.selection.pseudo_labels = {scorer(), low, low + parameter(pick({0.0F, 1.0F})),
                                       parameter(pick({1.0F, 0.3F})), chance(0.3)};
    }
    while (chance(0.25))
      query.selection.sieves.push_back({scorer(), {parameter(normal() - 1), parameter(normal() - 1)}});
    const double clip = parameter(pick({0.01F, 1.0F, 7.0F}));
    const Design vectors = design();
    if (kind == QueryKind::moments) query.body = Moments{.design = vectors, .products = chance(0.5), .clip = clip};
    if (kind == QueryKind::histogram) {
      const Histogram body = histogram(clip);
      if (body.residuals && chance(0.6)) query.selection.importance = {parameter(pick({0.1F, 3.0F})), parameter(1)};
      query.body = body;
    }
    if (kind == QueryKind::gradient) {
      query.body = Gradient{.design = vectors, .scorer = scorer(), .curvature = chance(0.5), .clip = clip};
    }
    if (kind == QueryKind::gradient && chance(0.3)) {
      std::get<Gradient>(query.body).loss = Loss::squared_hinge;
      return query;
    }
    if (kind == QueryKind::local_fit) {
      LocalFit fit{.design = vectors, .pilot = scorer(), .clip = clip};
      fit.penalty = fit.least_penalty() * parameter(pick({1.0F, 30.0F, 1e4F}));
      query.body = fit;
    }
    if ((kind == QueryKind::gradient || kind == QueryKind::local_fit) && chance(0.5)) {
      query.selection.importance = {parameter(pick({0.1F, 3.0F})), parameter(2), design_metric(vectors)};
    }
    return query;
  }

 private:
  std::vector<float> design_metric(const Design& design) {
    return parameters(chance(0.5) ? design.width() * design.width() : 0);
  }

  std::mt19937_64 random_;
  double hostility_;
};

struct Neighbours {
  Silo with;
  Silo without;
};

// Every row has an id or a customer, so the rows that both silos hold have the same coins.
Neighbours neighbours(Draws& draws) {
  Schema schema = testing::small_schema();
  const bool by_customer = draws.chance(0.5);
  (by_customer ? schema.customer : schema.id) = "key";
  const std::size_t rows = draws.pick<std::size_t>({1, 2, 17, 40, 300, 300, 700, 9000});
  const std::size_t customers = draws.pick<std::size_t>({1, 3, 50});
  Table table{.inputs = {{}, {}, {}}};
  std::vector<std::uint64_t>& units = by_customer ? table.customers : table.ids;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t input = 0; input < 3; ++input)
      table.inputs[input].push_back(input < 2 ? draws.cell() : draws.below(4));
    table.labels.push_back(draws.pick({Label::genuine, Label::genuine, Label::fraud, Label::fraud, Label::unlabelled}));
    units.push_back(by_customer ? draws.below(customers) : row);
  }
  const std::uint64_t removed = units[draws.below(rows)];
  std::vector<std::uint32_t> others;
  for (std::uint32_t row = 0; row < rows; ++row) {
    if (units[row] != removed) others.push_back(row);
  }
  const FoldRule rule{.key = std::to_string(draws.below(1000)), .validation = 0, .test = 0};
  return {{schema, table, rule}, {schema, gather(table, others), rule}};
}

/// As a share of the sensitivity. None where the bank refuses the query.
std::optional<long double> distance(std::uint64_t seed, QueryKind kind) {
  Draws draws(seed);
  const Query query = draws.query(kind);
  try {
    check(decode_query(encode(query)), testing::small_schema());
  } catch (const Error&) {
    return std::nullopt;
  }
  const auto [with, without] = neighbours(draws);
  const std::array question{Question{&query, seed}};
  const auto a = bounded_sums(with, question).front().values;
  const auto b = bounded_sums(without, question).front().values;
  EXPECT_EQ(a.size(), shape_of(query).size);
  EXPECT_EQ(b.size(), shape_of(query).size);
  const bool l1 = mechanism_of(query.cost) == Mechanism::laplace;
  long double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    sum += std::pow(std::abs(static_cast<long double>(a[i]) - b[i]), l1 ? 1 : 2);
  return (l1 ? sum : std::sqrt(sum)) / shape_of(query).sensitivity.steps;
}

RC_GTEST_PROP(Sensitivity, BoundsWhatOneUnitChanges, (std::uint64_t seed)) {
  for (std::size_t kind = 0; kind < kNames<QueryKind>.size(); ++kind) {
    RC_ASSERT(distance(seed, static_cast<QueryKind>(kind)).value_or(0) <= 1);
  }
}

// Without this, sums of zero would pass.
TEST(Sensitivity, IsNearlyReachedAndNeverPassedByEachQuery) {
  for (std::size_t kind = 0; kind < kNames<QueryKind>.size(); ++kind) {
    long double most = 0;
    int refused = 0;
    for (std::uint64_t seed = 0; seed < 1500; ++seed) {
      const auto share = distance(seed, static_cast<QueryKind>(kind));
      ASSERT_LE(share.value_or(0), 1) << kNames<QueryKind>[kind] << " with seed " << seed;
      most = std::max(most, share.value_or(0));
      refused += share ? 0 : 1;
    }
    EXPECT_GT(most, static_cast<QueryKind>(kind) == QueryKind::local_fit ? 0.8 : 0.99) << kNames<QueryKind>[kind];
    EXPECT_GT(refused, 0);
    EXPECT_LT(refused, 750);
  }
}

}  // namespace
}  // namespace hanse
