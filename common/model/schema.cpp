#include "common/model/schema.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim_all.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>
#include <locale>
#include <nlohmann/json.hpp>
#include <set>

#include "common/base/digest.hpp"

namespace hanse {
namespace {

// A model file knows an input by its name, so these must not repeat that of a column.
constexpr const char* kHour = ".hour";
constexpr const char* kWeekday = ".weekday";

Input category(std::string name, std::vector<std::string> levels) {
  levels.insert(levels.end(), {"other", "missing"});
  return {std::move(name), std::move(levels)};
}

void validate_column(const Column& column) {
  if (column.kind != ColumnKind::category && !column.levels.empty()) {
    fail("column '{}' is a {}: only a category has levels", column.name, name_of(column.kind));
  }
  if (!std::isfinite(column.offset) || (column.kind != ColumnKind::number && column.offset != 0)) {
    fail("column '{}' has the offset {}: only a number has one, and it is finite", column.name, column.offset);
  }
  if (column.levels.size() > kMaxLevels) {
    fail("column '{}' has {} levels: list the commonest {} at most", column.name, column.levels.size(), kMaxLevels);
  }
  std::set<std::string> seen{""};
  for (const std::string& level : column.levels) {
    if (!seen.insert(match_key(level)).second) {
      fail("column '{}' has the empty or repeated level '{}': remove it", column.name, level);
    }
  }
}

}  // namespace

std::string match_key(std::string_view text) {
  std::string key = boost::trim_all_copy(std::string(text), std::locale::classic());
  if (std::ranges::all_of(key, [](unsigned char byte) { return byte < 0x80; })) {
    for (char& letter : key) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return key;
  }
  static const std::locale unicode("C.UTF-8");
  namespace conv = boost::locale::conv;
  std::wstring wide;
  try {
    wide = conv::utf_to_utf<wchar_t>(key, conv::stop);
  } catch (const conv::conversion_error&) {
    return key;
  }
  std::ranges::replace(wide, L'\u00a0', L' ');
  boost::trim_all(wide, unicode);
  for (wchar_t& letter : wide) letter = std::tolower(letter, unicode);
  return conv::utf_to_utf<char>(wide);
}

std::vector<Input> Schema::inputs() const {
  std::vector<Input> inputs;
  for (const Column& column : columns) {
    if (column.kind == ColumnKind::number) {
      inputs.push_back({column.name, {}});
    } else if (column.kind == ColumnKind::category) {
      inputs.push_back(category(column.name, column.levels));
    } else {
      std::vector<std::string> hours(24);
      for (std::size_t hour = 0; hour < hours.size(); ++hour) hours[hour] = fmt::format("{:02}", hour);
      inputs.push_back(category(column.name + kHour, std::move(hours)));
      inputs.push_back(category(column.name + kWeekday, {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}));
    }
  }
  for (const Behaviour& feature : features) inputs.push_back({feature.name, {}});
  return inputs;
}

// A schema that is inferred without --positive holds "1", which also stands for the words.
std::string Schema::fraud_text() const { return positive == "1" && negative.empty() ? "1, true or yes" : positive; }

std::string Schema::hash() const { return to_hex(sha256(nlohmann::json(*this).dump())); }

void Schema::validate() const {
  if (match_key(label).empty()) fail("the schema names no label column");
  if (!negative.empty() && match_key(negative) == match_key(positive)) {
    fail("the schema spells both fraud and genuine '{}'", positive);
  }
  if ((columns.empty() && features.empty()) || columns.size() > kMaxColumns) {
    fail("the schema has {} columns: it needs from 1 to {}", columns.size(), kMaxColumns);
  }
  std::set<std::string> names{""};
  for (const Column& column : columns) {
    if (!names.insert(match_key(column.name)).second) fail("the column name '{}' is empty or repeated", column.name);
    validate_column(column);
  }
  for (const Column& column : columns) {
    const std::string key = match_key(column.name);
    if (column.kind == ColumnKind::timestamp && (names.contains(key + kHour) || names.contains(key + kWeekday))) {
      fail("the timestamp '{}' gives an hour and a weekday, and a column has that name: rename or ignore it",
           column.name);
    }
  }
  for (const std::string& role : {id, customer, time, amount}) names.insert(match_key(role));
  if (names.contains(match_key(label))) fail("the label '{}' cannot also be an input or have a role", label);
  validate_behaviours(*this);
}

void to_json(nlohmann::json& json, const Schema& schema) {
  json = {{"label", schema.label},   {"positive", schema.positive},       {"negative", schema.negative},
          {"id", schema.id},         {"customer", schema.customer},       {"time", schema.time},
          {"amount", schema.amount}, {"columns", nlohmann::json::array()}};
  for (const Column& column : schema.columns) {
    auto& entry = json["columns"].emplace_back(nlohmann::json{{"name", column.name}, {"kind", name_of(column.kind)}});
    if (column.kind == ColumnKind::category) entry["levels"] = column.levels;
    if (column.offset != 0) entry["offset"] = column.offset;
  }
  if (!schema.features.empty()) json["features"] = schema.features;
}

void from_json(const nlohmann::json& json, Schema& schema) {
  schema = {.label = json.at("label"),
            .positive = json.at("positive"),
            .negative = json.value("negative", ""),
            .id = json.value("id", ""),
            .customer = json.value("customer", ""),
            .time = json.value("time", ""),
            .amount = json.value("amount", ""),
            .features = json.value("features", std::vector<Behaviour>())};
  for (const nlohmann::json& entry : json.at("columns")) {
    schema.columns.push_back({.name = entry.at("name"),
                              .kind = parse_name<ColumnKind>(entry.at("kind").get<std::string>(), "a column's kind"),
                              .levels = entry.value("levels", std::vector<std::string>{}),
                              .offset = entry.value("offset", 0.0)});
  }
  schema.validate();
}

}  // namespace hanse
