// Formulas and schema files on any bytes: they may be refused with an Error. A schema that is accepted comes back from
// its own text unchanged, and its features can be computed.
// Links: participant/data/csv/moments.cpp
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "common/model/schema_file.hpp"
#include "participant/data/reader.hpp"
#include "tests/fuzz/memory_file.hpp"

namespace hanse {
namespace {

void try_formula(std::string_view text) {
  const Formula formula(text);
  const std::vector<double> awkward{0, -1, std::numeric_limits<double>::max(), std::nan("")};
  const std::vector<std::vector<double>> values(formula.columns().size(), awkward);
  if (formula.evaluate(values, awkward.size()).size() != awkward.size()) std::abort();
}

/// A few rows with every column that the schema reads.
std::string rows_for(const Schema& schema) {
  using Cells = std::array<std::string, 4>;
  const Cells numbers{"0", "-3e38", "3e38", "0"};
  const Cells dates{"1900-01-01", "2024-02-29", "2024-02-29", "2199-12-31"};
  std::map<std::string, Cells> columns{{schema.time, dates}};
  for (const Column& column : schema.columns)
    columns.emplace(column.name, column.kind == ColumnKind::timestamp ? dates : numbers);
  for (const std::string& role : {schema.id, schema.customer, schema.amount}) columns.emplace(role, numbers);
  for (const Behaviour& feature : schema.features) {
    const Formula operand = feature.operand(schema);
    for (const std::string& name : operand.columns()) columns.emplace(name, numbers);
    columns.emplace(feature.by, numbers);
  }
  columns.erase("");
  std::string text = schema.label;
  for (const auto& [name, cells] : columns) text += "," + name;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    text += "\n" + schema.positive;
    for (const auto& [name, cells] : columns) text += "," + cells.at(row);
  }
  return text;
}

void try_schema(std::string_view text) {
  const Schema schema = load_schema(memory_file(text));
  [&]() noexcept {
    if (load_schema(memory_file(to_toml(schema))).hash() != schema.hash()) std::abort();
  }();
  for (const auto& input : read_dataset({.path = memory_file(rows_for(schema))}, schema).table.inputs) {
    if (std::ranges::any_of(input, [](float value) { return std::isinf(value); })) std::abort();
  }
}

}  // namespace
}  // namespace hanse

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  for (const auto attempt : {hanse::try_formula, hanse::try_schema}) {
    try {
      attempt({data, size});
    } catch (const hanse::Error&) {
      continue;
    }
  }
  return 0;
}
