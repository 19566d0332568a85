// The columns that banks agree on. Labels and category levels come from here, never from a silo.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/names.hpp"
#include "common/model/behaviour.hpp"
#include "common/privacy/fold.hpp"

namespace hanse {

inline constexpr std::size_t kMaxColumns = 10'000;
inline constexpr std::size_t kMaxLevels = 1'000;  // Of one category.

enum class ColumnKind : std::uint8_t { number, category, timestamp };
template <>
inline constexpr auto kNames<ColumnKind> = std::array{"number", "category", "timestamp"};

struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::number;
  std::vector<std::string> levels;  // Categories only.
  double offset = 0;                // Numbers only: subtracted on reading, so that a float keeps the digits that vary.
  bool operator==(const Column&) const = default;
};

/// One value that a model reads from each row. A number is a finite float, or NaN where it is missing. A category
/// is the index of its level, as a float. A timestamp column gives two categories: its hour and its weekday.
struct Input {
  std::string name;
  std::vector<std::string> levels;  // Empty for a number. A category's last two are "other" and "missing".
};

struct Schema {
  std::vector<Column> columns;  // What a model may use.
  std::string label;
  std::string positive;  // The label's spelling for fraud.
  std::string negative;  // Its spelling for genuine. Empty beside 1, true or yes, whose opposites are known.
  // Columns with a role, each empty where there is none. They need not be among `columns`.
  std::string id;
  std::string customer;
  std::string time;
  std::string amount;
  std::vector<Behaviour> features;  // Further inputs, after those of the columns.

  std::vector<Input> inputs() const;
  Unit unit() const { return customer.empty() ? Unit::row : Unit::customer; }
  /// How fraud is spelled, for a reader.
  std::string fraud_text() const;
  /// SHA-256 of the schema's meaning, in hexadecimal. Banks compare it on joining.
  std::string hash() const;
  /// Fails on a schema that cannot be used, such as one with a repeated name or with its label among the columns.
  void validate() const;
  bool operator==(const Schema&) const = default;
};

/// The form in which names and levels are compared: lower case, with single spaces inside and none around.
std::string match_key(std::string_view text);

/// from_json() validates.
void to_json(nlohmann::json& json, const Schema& schema);
void from_json(const nlohmann::json& json, Schema& schema);

}  // namespace hanse
