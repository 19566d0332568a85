// Features against their definitions, and the bound on what one customer adds to a profile.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <numeric>

#include "participant/queries/sums.hpp"
#include "tests/unit/data/files.hpp"

namespace hanse::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using Kind = BehaviourKind;

struct Payment {
  int customer;
  int hour;
  int amount;
};

Schema log_schema(std::vector<Behaviour> features = {}) {
  return {.columns = {{"amount"}},
          .label = "y",
          .positive = "1",
          .customer = "who",
          .time = "when",
          .amount = "amount",
          .features = std::move(features)};
}

std::vector<Payment> any_payments() {
  std::vector<Payment> payments(*rc::gen::inRange(1, 80));
  for (Payment& each : payments) {
    each = {*rc::gen::inRange(0, 4), 12 * *rc::gen::resize(100, rc::gen::inRange(0, 200)), *rc::gen::inRange(-3, 40)};
  }
  return payments;
}

Table table_of(const std::vector<Payment>& payments, const Schema& schema) {
  const auto line = [&](int row) {
    const auto [customer, hour, amount] = payments[row];
    return fmt::format("{},{},{},{}", customer, 1'700'000'000 + 3600 * hour, amount, row % 3 == 0 ? "" : "1");
  };
  return read(rows("who,when,amount,y", line, static_cast<int>(payments.size())), schema).table;
}

bool close(float value, double expected) {
  return std::isfinite(expected) ? std::abs(value - expected) <= 1e-6 * std::abs(expected) : std::isnan(value);
}

RC_GTEST_PROP(Behaviour, WindowsHoldTheCustomersOwnAndEarlierRowsInAnyOrder, ()) {
  const auto payments = any_payments();
  const Table table = table_of(payments, log_schema({{"n", Kind::count, "7d"},
                                                     {"m", Kind::mean, "7d"},
                                                     {"u", Kind::against_usual, "7d"},
                                                     {"s", Kind::since_last}}));
  for (std::size_t row = 0; row < payments.size(); ++row) {
    const Payment& own = payments[row];
    double count = 0, sum = 0, sizes = 0, since = HUGE_VAL;
    for (std::size_t other = 0; other < payments.size(); ++other) {
      const auto [customer, hour, amount] = payments[other];
      if (customer != own.customer || std::pair(hour, other) >= std::pair(own.hour, row)) continue;
      since = std::min(since, 3600.0 * (own.hour - hour));
      if (own.hour - hour >= 7 * 24) continue;
      ++count;
      sum += amount;
      sizes += std::abs(amount);
    }
    RC_ASSERT(table.inputs[1][row] == count + 1);
    RC_ASSERT(close(table.inputs[2][row], (sum + own.amount) / (count + 1)));
    RC_ASSERT(close(table.inputs[3][row], own.amount / (sizes / count)));
    RC_ASSERT(close(table.inputs[4][row], since));
  }
}

RC_GTEST_PROP(Behaviour, NeitherLaterRowsNorOtherCustomersChangeAFeature, ()) {
  auto payments = any_payments();
  const Schema schema = log_schema(usual_behaviours());
  const Table before = table_of(payments, schema);
  for (const Payment& more : any_payments()) {
    payments.push_back({more.customer + 4, more.hour, more.amount});
    payments.push_back({more.customer, more.hour + 2400, more.amount});
  }
  const Table after = table_of(payments, schema);
  for (std::size_t input = 0; input < before.inputs.size(); ++input) {
    for (std::size_t row = 0; row < before.size(); ++row)
      RC_ASSERT(close(after.inputs[input][row], before.inputs[input][row]));
  }
}

TEST(Behaviour, APaymentIsInASeriesOnceEarlierOnesShowItsRhythm) {
  const auto line = [](int row) {
    return fmt::format("a,23{:02}{:02},{},0", row / 2 + 1, row % 2 == 0 ? 5 : 6 + row * 7 % 20,
                       row % 2 == 0 ? 50 : 7 * row);
  };
  const auto flags = read(rows("who,when,amount,y", line, 24), log_schema({{"r", Kind::recurring}})).table.inputs[1];
  for (int row = 0; row < 24; ++row) {
    if (row % 2 == 1 || row < 6) {
      EXPECT_EQ(flags[row], 0) << row;
    } else if (row >= 8) {
      EXPECT_EQ(flags[row], 1) << row;
    }
  }
}

TEST(Behaviour, HourAndWeekendAreOnTheClockAsWritten) {
  const auto inputs = read("who,when,amount,y\na,2024-01-06T00:30:00+09:00,1,0\na,2024-01-05T23:30:00-05:00,1,0\n",
                           log_schema({{"h", Kind::hour}, {"w", Kind::weekend}}))
                          .table.inputs;
  EXPECT_THAT(inputs[1], ElementsAre(0, 23));
  EXPECT_THAT(inputs[2], ElementsAre(1, 0));
}

TEST(Behaviour, AFormulaKeepsPrecedenceAndIsMissingWhereItIsUndefined) {
  const Schema schema =
      log_schema({{.name = "f", .kind = Kind::formula, .of = "10 - amount - -2 * abs(1 - 4) / `old sum`"}});
  const auto table = read("who,when,amount,old sum,y\na,1,3,4,0\na,1,3,0,0\na,1,,1,0\n", schema).table;
  EXPECT_THAT(table.inputs[1], ElementsAre(8.5, IsNan(), IsNan()));
}

TEST(Behaviour, AMalformedFeatureIsRefusedByName) {
  const auto problem = [](const Behaviour& feature) { return refusal([&] { log_schema({feature}).validate(); }); };
  EXPECT_THAT(problem({"f", Kind::count, "1 month"}), HasSubstr("'f' cannot be used: its window is '1 month'"));
  EXPECT_THAT(problem({"f", Kind::hour, "1d"}), HasSubstr("takes no `window`"));
  EXPECT_THAT(problem({"Amount", Kind::hour}), HasSubstr("a column or another feature has it"));
  EXPECT_THAT(problem({"f", Kind::mean, "1d", "2 * Y"}), HasSubstr("reads the label"));
  EXPECT_THAT(problem({"f", Kind::formula, "", "(a + 1"}), HasSubstr("closing bracket at position 7"));
  EXPECT_THAT(problem({"f", Kind::formula, "", "a ^ 2"}), HasSubstr("position 3"));
}

RC_GTEST_PROP(LogHistogram, OneCustomerMovesItByAtMostTheSensitivity, ()) {
  Schema schema = log_schema();
  if (*rc::gen::arbitrary<bool>()) schema.customer = "";
  Histogram histogram{.clip = *rc::gen::element(1e-6, 0.3, 1.0, 7.0, 1e6)};
  for (int axes = *rc::gen::inRange(1, 4); axes > 0; --axes) {
    histogram.axes.push_back({.edges = {0, 2, 5, 20, 24'287, 24'288},
                              .measure = static_cast<LogMeasure>(*rc::gen::resize(100, rc::gen::inRange(0, 5)))});
  }
  const Query query{.cost = to_epsilon(1), .body = histogram};
  check(query, schema);
  const auto sums = [&](const std::vector<Payment>& payments) {
    return bounded_sums(Silo(schema, table_of(payments, schema), {"key", 0, 0}), std::array{Question{&query}})
        .front()
        .values;
  };
  auto payments = any_payments();
  const auto without = sums(payments);
  for (const Payment& more : any_payments()) {
    payments.push_back({9, more.hour, more.amount});
    if (schema.customer.empty()) break;
  }
  const auto with = sums(payments);
  const auto moved = std::transform_reduce(with.begin(), with.end(), without.begin(), std::int64_t{0}, std::plus(),
                                           [](auto a, auto b) { return std::abs(a - b); });
  RC_ASSERT(moved > 0);
  RC_ASSERT(moved <= shape_of(query).sensitivity.steps);
}

TEST(LogHistogram, IsRefusedWithoutItsColumnsOrBesideOtherAxes) {
  const auto problem = [](std::vector<Axis> axes, const Schema& schema) {
    return refusal([&] { check({.cost = to_epsilon(1), .body = Histogram{std::move(axes)}}, schema); });
  };
  Schema timeless = log_schema();
  timeless.time = "";
  EXPECT_THAT(problem({{.measure = LogMeasure::month}}, timeless), HasSubstr("needs a time"));
  EXPECT_THAT(problem({{.measure = LogMeasure::month}, {.input = 0}}, log_schema()), HasSubstr("every axis"));
  EXPECT_THAT(problem({{.measure = LogMeasure{9}}}, log_schema()), HasSubstr("known measure"));
}

}  // namespace
}  // namespace hanse::testing
