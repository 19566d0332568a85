// A stretch of rows and one column of it, the same to their readers whether CSV, Arrow or a folder's name holds them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "participant/data/arrow/column.hpp"
#include "participant/data/csv/records.hpp"
#include "participant/data/data_file.hpp"

namespace hanse {

class TablePart;

/// Where one part keeps each column of the whole table. A column that it lacks has neither a field nor a key.
struct PartLayout {
  struct Place {
    std::string name;
    std::optional<std::size_t> field;
    std::optional<std::string> key;  // The value in every row.
  };
  const TablePart* part = nullptr;
  std::vector<Place> places;
};

/// A view. By default it has no rows, and any column.
struct RowStretch {
  const Records* records = nullptr;
  const ArrowRows* arrow = nullptr;
  const PartLayout* layout = nullptr;

  std::size_t size() const { return records != nullptr ? records->size() : arrow != nullptr ? arrow->size : 0; }
};

/// For one thread.
class Field {
 public:
  Field(const RowStretch& stretch, std::size_t index, const CsvFormat& notation);

  std::size_t size() const { return size_; }
  /// As a CSV file would have it. For a typed column, the first call writes out every cell.
  std::string_view operator[](std::size_t row) const {
    return records_ != nullptr ? records_->cell(row, field_) : unsplit_cell(row);
  }
  /// The same for a caller that wants few cells.
  std::string text(std::size_t row) const { return arrow_ ? arrow_->text(row) : std::string((*this)[row]); }
  /// Fails with the cell's text, followed by `problem`.
  [[noreturn]] void reject(std::size_t row, std::string_view problem) const;

  // Each is null for cells of another origin.
  const Records* records() const { return records_; }
  const ArrowColumn* arrow() const { return arrow_ ? &*arrow_ : nullptr; }

  bool has_typed_numbers() const { return arrow_ && arrow_->holds_numbers(); }
  /// The user's own spellings of a missing date can only be compared as text.
  bool has_typed_moments() const { return arrow_ && arrow_->holds_moments() && format.missing.empty(); }

  const CsvFormat& format;

 private:
  std::string_view unsplit_cell(std::size_t row) const;

  std::size_t size_;
  std::size_t field_ = 0;
  const Records* records_ = nullptr;
  std::optional<ArrowColumn> arrow_;
  const PartLayout::Place* place_ = nullptr;
  mutable std::string written_;
  mutable std::vector<std::string_view> cells_;
};

}  // namespace hanse
