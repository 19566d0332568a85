// Behavioural features: numbers that each bank computes for a row, from that row and earlier ones only.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "common/base/names.hpp"
#include "common/model/formula.hpp"

namespace hanse {

class Settings;
struct Schema;

enum class BehaviourKind : std::uint8_t { count, mean, against_usual, since_last, recurring, hour, weekend, formula };
template <>
inline constexpr auto kNames<BehaviourKind> =
    std::array{"count", "mean", "against_usual", "since_last", "recurring", "hour", "weekend", "formula"};

struct Behaviour {
  std::string name;
  BehaviourKind kind = BehaviourKind::count;
  std::string window;  // Such as 7d, or a bare number in the time column's own units. Empty for all earlier rows.
  std::string of;      // A formula. Empty for the amount.
  std::string by;      // The column whose rows are read. Empty for the customer.

  bool reads_other_rows() const { return kind < BehaviourKind::hour; }
  /// Whether the time column must hold dates, and not steps.
  bool needs_dates() const;
  /// In the units of Table::times.
  std::int64_t window_length() const;
  /// The number that it reads from each row.
  std::string operand_text(const Schema& schema) const;
  Formula operand(const Schema& schema) const { return Formula(operand_text(schema)); }
  bool operator==(const Behaviour&) const = default;
};

/// What suits any log of customer, date and amount.
std::vector<Behaviour> usual_behaviours();

/// Fails on a feature that is malformed, reads the label, or lacks a role that it needs. One that reads a customer's
/// other rows needs the customer role, which makes the customer the unit of privacy.
void validate_behaviours(const Schema& schema);

/// Fails on a feature that reads other customers' rows, since no clip bounds what one customer then changes.
void require_private_behaviours(const Schema& schema);

/// Reads a file's [[feature]] tables.
std::vector<Behaviour> read_behaviours(const Settings& file);
std::string to_toml(const Behaviour& behaviour);

void to_json(nlohmann::json& json, const Behaviour& behaviour);
void from_json(const nlohmann::json& json, Behaviour& behaviour);

}  // namespace hanse
