#include "app/export/onnx_inputs.hpp"

#include <uninorm.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <memory>

#include "common/base/calendar.hpp"
#include "common/base/printable.hpp"
#include "participant/data/csv/cells.hpp"

namespace hanse::onnx {
namespace {

constexpr std::int64_t kHour = 3600;

/// With each accent apart from its letter, which level_key() undoes and ONNX cannot.
std::string decomposed(const std::string& key) {
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> bytes(
      u8_normalize(UNINORM_NFD, reinterpret_cast<const std::uint8_t*>(key.data()), key.size(), nullptr, &size),
      std::free);
  if (!bytes) throw std::bad_alloc();
  return {bytes.get(), bytes.get() + size};
}

/// An RE2 pattern for the spellings whose level_key() is this one, apart from letter case and surrounding space.
std::string pattern_for(std::string_view key) {
  std::string pattern;
  for (const unsigned char byte : key) {
    if (byte == ' ') {
      pattern += "[\\s\u00a0]+";
    } else if (byte >= 0x80 || std::isalnum(byte) != 0) {
      pattern += static_cast<char>(byte);
    } else {
      pattern += fmt::format("\\x{:02x}", byte);
    }
  }
  const bool whole_number = !key.empty() && key.find_first_not_of("-0123456789") == key.npos;
  return whole_number ? pattern + "(?:[.,]00?)?" : pattern;
}

// ONNX can look a text up only exactly, and lowers its case only with a locale that the machine may lack. So each
// level gets a code, and one pattern for each bit of the code matches all the levels that have the bit.
Value level_of(Graph& graph, const Value& text, const std::vector<std::string>& levels) {
  const std::size_t missing = levels.size() + 1;
  std::map<std::string, std::size_t> codes;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const std::string key = level_key(levels[level]);
    codes.insert({{key, level + 1}, {decomposed(key), level + 1}});
  }
  for (const std::string_view spelling : kMissingTexts) codes.emplace(level_key(spelling), missing);
  Value code = graph.scalar<std::int64_t>(0);
  for (std::size_t bit = 1; bit <= missing; bit *= 2) {
    std::string choices;
    for (const auto& [key, own] : codes) choices += (own & bit) != 0 ? "|" + pattern_for(key) : "";
    if (choices.empty()) continue;
    const std::string pattern = fmt::format("(?i){0}(?:{1}){0}", "[\\x00-\\x20\u00a0]*", choices.substr(1));
    const Value matches = graph.cast(graph.node("RegexFullMatch", {text}, {{"pattern", pattern}}), Type::int64);
    code = graph.node("Add", {code, graph.node("Mul", {matches, graph.scalar<std::int64_t>(bit)})});
  }
  std::vector<float> by_code(std::bit_ceil(missing + 1), static_cast<float>(levels.size()));
  for (std::size_t level = 0; level < levels.size(); ++level) by_code[level + 1] = static_cast<float>(level);
  by_code[missing] = static_cast<float>(missing);
  return graph.node("Gather", {graph.vector(by_code), code});
}

/// Looks up each time's hour of the week, which starts on Monday.
Value by_hour_of_week(Graph& graph, const Value& seconds, float missing, int (*value_at)(int hour)) {
  constexpr int kHours = 7 * 24;
  std::vector<float> values(kHours);
  const int start = 24 * weekday_of(0);
  for (int hour = 0; hour < kHours; ++hour) values[hour] = static_cast<float>(value_at((start + hour) % kHours));
  const Value unknown = graph.node("IsNaN", {seconds});
  const Value known = graph.node("Floor", {graph.node("Where", {unknown, graph.scalar(0.0), seconds})});
  const Value in_week = graph.node("Mod", {graph.cast(known, Type::int64), graph.scalar(kHours * kHour)});
  const Value value = graph.node("Gather", {graph.vector(values), graph.node("Div", {in_week, graph.scalar(kHour)})});
  return graph.node("Where", {unknown, graph.scalar(missing), value});
}

int hour_of_day(int hour_of_week) { return hour_of_week % 24; }
int day_of_week(int hour_of_week) { return hour_of_week / 24; }
int on_weekend(int hour_of_week) { return day_of_week(hour_of_week) >= 5 ? 1 : 0; }

Value evaluate(Graph& graph, const Formula& formula, const std::vector<Value>& columns) {
  using enum Formula::Operation;
  static const std::map<Formula::Operation, const char*> kOperators{
      {negate, "Neg"}, {abs, "Abs"}, {log, "Log"}, {add, "Add"}, {subtract, "Sub"}, {multiply, "Mul"}, {divide, "Div"}};
  std::vector<Value> stack;
  for (const Formula::Step& step : formula.steps()) {
    if (step.operation == number || step.operation == column) {
      stack.push_back(step.operation == number ? graph.scalar(step.number) : columns[step.column]);
      continue;
    }
    const auto first = stack.end() - (step.operation < add ? 1 : 2);
    *first = graph.node(kOperators.at(step.operation), {first, stack.end()});
    stack.erase(first + 1, stack.end());
  }
  return stack.back();
}

Value finite_or_missing(Graph& graph, const Value& number) {
  const Value most = graph.scalar<double>(std::numeric_limits<float>::max());
  const Value fits = graph.node("LessOrEqual", {graph.node("Abs", {number}), most});
  return graph.node("Where", {fits, graph.cast(number, Type::float32), graph.scalar(NAN)});
}

}  // namespace

Inputs::Inputs(Graph& graph, const Schema& schema) : graph_(graph) {
  for (const Column& column : schema.columns) add(column);
  for (const Behaviour& feature : schema.features) add(feature, schema);
  if (declared_.empty()) fail("the model reads no column, so there is nothing to export");
}

Value Inputs::declare(const std::string& column, Form form) {
  static constexpr std::array kMeanings{
      "a number, or NaN where it is missing", "a category's text, or an empty one where it is missing",
      "seconds since 1970 on the clock as written, or NaN where it is missing",
      "a feature that reads other rows, which you must supply as `hanse features` computes it"};
  Value& name = declared_[{match_key(column), form}];
  if (!name.empty()) return name;
  const char* const meaning = kMeanings.at(std::to_underlying(form));
  name = graph_.input(column, form == Form::text ? Type::string : Type::float64, meaning);
  description_ += fmt::format("  {} ({}): {}\n", printable(name), form == Form::text ? "string" : "double", meaning);
  return name;
}

void Inputs::add(const Column& column) {
  if (column.kind == ColumnKind::number) {
    recipes_.emplace_back([this, &column, number = declare(column.name, Form::number)] {
      return graph_.cast(graph_.node("Sub", {number, graph_.scalar(column.offset)}), Type::float32);
    });
  } else if (column.kind == ColumnKind::category) {
    recipes_.emplace_back(
        [this, &column, text = declare(column.name, Form::text)] { return level_of(graph_, text, column.levels); });
  } else {
    const Value seconds = declare(column.name, Form::seconds);
    recipes_.emplace_back([this, seconds] { return by_hour_of_week(graph_, seconds, 24 + 1, hour_of_day); });
    recipes_.emplace_back([this, seconds] { return by_hour_of_week(graph_, seconds, 7 + 1, day_of_week); });
  }
}

void Inputs::add(const Behaviour& feature, const Schema& schema) {
  if (feature.reads_other_rows()) {
    recipes_.emplace_back(
        [this, number = declare(feature.name, Form::history)] { return finite_or_missing(graph_, number); });
  } else if (feature.kind == BehaviourKind::formula) {
    const Formula formula = feature.operand(schema);
    std::vector<Value> columns;
    for (const std::string& name : formula.columns()) columns.push_back(declare(name, Form::number));
    recipes_.emplace_back([this, formula, columns] {
      const Value rows = graph_.node("Shape", {declared_.begin()->second});  // A formula may read no column.
      return graph_.node("Expand", {finite_or_missing(graph_, evaluate(graph_, formula, columns)), rows});
    });
  } else {
    recipes_.emplace_back([this, kind = feature.kind, seconds = declare(schema.time, Form::seconds)] {
      return by_hour_of_week(graph_, seconds, NAN, kind == BehaviourKind::hour ? hour_of_day : on_weekend);
    });
  }
}

Value Inputs::operator[](std::size_t input) {
  Value& made = made_[input];
  if (made.empty()) made = graph_.node("Unsqueeze", {recipes_.at(input)(), graph_.vector(Integers{1})});
  return made;
}

Value Inputs::filled(float value) {
  const Value rows = graph_.node("Shape", {declared_.begin()->second});
  const Value shape = graph_.node("Concat", {rows, graph_.vector(Integers{1})}, {{"axis", 0}});
  return graph_.node("Expand", {graph_.scalar(value), shape});
}

}  // namespace hanse::onnx
