// One column of a stretch of Arrow rows, as numbers, as moments, or as the text that a CSV file would hold.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "participant/data/arrow/type.hpp"

struct ArrowArray;

namespace hanse {

/// A view of some rows of a record batch.
struct ArrowRows {
  const ArrowArray* batch = nullptr;
  const ArrowType* types = nullptr;  // One for each column.
  std::int64_t first = 0;
  std::size_t size = 0;
};

/// A float's 0.1 is not a double's. As `written`, it is the double that its shortest digits would give in a file.
enum class FloatDigits : std::uint8_t { stored, written };

class ArrowColumn {
 public:
  ArrowColumn(const ArrowRows& rows, std::size_t field);

  bool holds_numbers() const { return type_.kind >= ArrowKind::signed_integer && type_.kind <= ArrowKind::decimal; }
  bool holds_moments() const { return type_.kind >= ArrowKind::date; }

  /// NaN for a null.
  std::vector<double> numbers(FloatDigits floats) const;
  std::vector<std::optional<DateTime>> moments() const;

  /// Empty for a null and for NaN.
  std::string text(std::size_t row) const;
  /// Those that Arrow does not hold as text are written into `store`.
  std::vector<std::string_view> texts(std::string& store) const;

  /// Rows with equal keys have equal texts. Empty where only the texts can tell.
  using Key = std::pair<std::uint64_t, bool>;
  std::vector<Key> keys() const;

 private:
  static constexpr std::int64_t kNull = -1;

  bool holds_text() const { return type_.kind == ArrowKind::text || type_.kind == ArrowKind::text_view; }
  std::string_view text_at(std::int64_t position) const;
  DateTime moment_in(std::size_t row) const;
  void write(std::size_t row, std::string& out) const;

  const ArrowType& type_;
  std::size_t field_;
  const ArrowArray* values_;             // The dictionary, where there is one.
  std::vector<std::int64_t> positions_;  // Of each row among the values, or kNull.
};

}  // namespace hanse
