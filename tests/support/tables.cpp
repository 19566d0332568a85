#include "tests/support/tables.hpp"

#include <random>

namespace hanse::testing {

Schema small_schema() {
  return {.columns = {{.name = "amount"},
                      {.name = "age"},
                      {.name = "channel", .kind = ColumnKind::category, .levels = {"shop", "web"}}},
          .label = "fraud",
          .positive = "1"};
}

Table small_table(std::size_t rows, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal;
  Table table{.inputs = {{}, {}, {}}};
  for (std::size_t row = 0; row < rows; ++row) {
    const float amount = normal(random);
    const float age = normal(random);
    const auto channel = static_cast<float>(random() % 2);
    table.inputs[0].push_back(amount);
    table.inputs[1].push_back(40 + 10 * age);
    table.inputs[2].push_back(channel);
    const bool fraud = std::bernoulli_distribution(probability(-4 + 1.5 * amount - 0.5 * age + channel))(random);
    table.labels.push_back(fraud ? Label::fraud : Label::genuine);
  }
  return table;
}

Silo small_silo(std::size_t rows, std::uint64_t seed) {
  return {small_schema(), small_table(rows, seed), {.key = std::to_string(seed)}};
}

Query count_query(std::uint32_t run, std::uint32_t sequence, Cost cost, Fold fold) {
  return {.run = run, .sequence = sequence, .fold = fold, .cost = cost, .body = Histogram{.axes = {Axis{}}}};
}

}  // namespace hanse::testing
