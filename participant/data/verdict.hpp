// Decides from a column's name and survey what kind it is, or that a model should not see it.
#pragma once

#include <string>

#include "common/model/schema.hpp"
#include "participant/data/survey.hpp"

namespace hanse {

/// An inferred category keeps this many of its commonest levels.
inline constexpr std::size_t kInferredLevels = 100;
/// Text with more different values is taken for an identifier.
inline constexpr std::size_t kMostCategoryValues = 100'000;

/// What the user has said of a column.
enum class Hint : std::uint8_t { none, category, amount, time };

struct ColumnVerdict {
  ColumnKind kind = ColumnKind::number;
  double offset = 0;
  std::string left_out;  // Why, or empty for an input.
  /// Whether this can stand on the first rows alone, because reading the rest would show it to be wrong.
  bool checks_itself = false;
  bool may_be_codes = false;  // A number that its user should look at.
};

ColumnVerdict judge(const std::string& name, Hint hint, const Survey& survey);

/// Whether a column is plainly a payment's amount, such as Amount, amt or TX_AMOUNT.
bool is_named_amount(const std::string& name);

}  // namespace hanse
