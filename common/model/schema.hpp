// The columns that banks agree on. Labels and category levels come from here, never from a silo.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "common/base/names.hpp"

namespace hanse {

enum class ColumnKind : std::uint8_t { number, category, timestamp };
template <>
inline constexpr auto kNames<ColumnKind> = std::array{"number", "category", "timestamp"};

struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::number;
  std::vector<std::string> levels;  // Categories only.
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
  // Columns with a role, each empty where there is none. They need not be among `columns`.
  std::string id;
  std::string customer;
  std::string time;
  std::string amount;

  std::vector<Input> inputs() const;
  /// SHA-256 of the schema's meaning, in hexadecimal. Banks compare it on joining.
  std::string hash() const;
  bool operator==(const Schema&) const = default;
};

void to_json(nlohmann::json& json, const Schema& schema);
void from_json(const nlohmann::json& json, Schema& schema);

}  // namespace hanse
