#include "participant/data/description.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "common/base/printable.hpp"

namespace hanse {
namespace {

struct Tally {
  std::size_t other = 0;
  std::size_t missing = 0;
};

Tally tally(const Input& input, const std::vector<float>& values) {
  Tally tally;
  const auto other = static_cast<float>(input.levels.size()) - 2;
  if (input.levels.empty()) {
    for (const float value : values) tally.missing += std::isnan(value);
  } else {
    for (const float value : values) tally = {tally.other + (value == other), tally.missing + (value > other)};
  }
  return tally;
}

std::string summary(const Dataset& dataset, const RowSource& source, const CsvFormat& format) {
  std::size_t frauds = 0, unlabelled = 0;
  for (const Label label : dataset.table.labels) {
    frauds += label == Label::fraud;
    unlabelled += label == Label::unlabelled;
  }
  const std::size_t rows = dataset.table.size();
  std::string text = fmt::format("{}: {} rows", printable(source.name()), rows);
  if (unlabelled < rows) text += fmt::format(", {} fraud ({:.3g}%)", frauds, 100.0 * frauds / (rows - unlabelled));
  if (unlabelled > 0) text += fmt::format(", {} unlabelled", unlabelled);
  if (source.outline().title_lines > 0)
    text += fmt::format("; the table starts on line {}", source.outline().title_lines + 1);
  if (format.decimal == Decimal::comma) text += "; decimal commas";
  if (format.date_order) {
    text +=
        fmt::format("; dates {} first", std::array{"day", "month", "year"}.at(static_cast<int>(*format.date_order)));
  }
  return text + "\n";
}

std::string remarks(const Column& column, const Tally& tally) {
  std::vector<std::string> parts;
  if (column.kind == ColumnKind::timestamp) parts.emplace_back("as hour and weekday");
  if (column.kind == ColumnKind::category) parts.push_back(fmt::format("{} levels", column.levels.size()));
  if (column.offset != 0) parts.push_back(fmt::format("read with offset = {}", column.offset));
  if (tally.other > 0) parts.push_back(fmt::format("{} rows as \"other\"", tally.other));
  if (tally.missing > 0) parts.push_back(fmt::format("{} missing", tally.missing));
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

std::string describe_column(std::string_view name, std::string_view kind, std::string_view remark) {
  const std::string line = fmt::format("{:<10} {:<28} {}", kind, shown(name), remark);
  return fmt::format("  {}\n", trimmed(line));
}

std::string describe(const Dataset& dataset, const RowSource& source, const RowDecoder& decoder) {
  const Schema& schema = dataset.schema;
  const std::vector<Input> inputs = schema.inputs();
  std::vector<Tally> tallies(inputs.size());
  tbb::parallel_for(std::size_t{0}, inputs.size(),
                    [&](std::size_t input) { tallies[input] = tally(inputs[input], dataset.table.inputs[input]); });

  std::string text = summary(dataset, source, decoder.format()) +
                     describe_column(schema.label, "label", "fraud is " + shown(decoder.spellings().fraud_as_met()));
  std::size_t input = 0;
  for (const Column& column : schema.columns) {
    text += describe_column(column.name, name_of(column.kind), remarks(column, tallies[input]));
    input += column.kind == ColumnKind::timestamp ? 2 : 1;
  }
  for (const Behaviour& feature : schema.features) {
    text += describe_column(feature.name, "feature", remarks({}, tallies[input++]));
  }
  if (!schema.id.empty()) text += describe_column(schema.id, "id", "keeps a row in its fold");
  if (!schema.customer.empty()) text += describe_column(schema.customer, "customer", "the unit of privacy");
  if (!schema.time.empty()) text += describe_column(schema.time, "time", "orders the rows");
  if (!schema.amount.empty())
    text += describe_column(schema.amount, "amount", "taken as the money at stake (--amount)");
  return text;
}

}  // namespace hanse
