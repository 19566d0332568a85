// A stretch of CSV text, split into rows of cells.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "participant/data/csv/marks.hpp"

namespace hanse {

/// A fault in a stretch of text, whose place in the file is not known until the stretches before it are split.
struct BadRow : std::runtime_error {
  BadRow(std::size_t lines_before, std::optional<std::size_t> in_field, const std::string& problem)
      : std::runtime_error(problem), line(lines_before), field(in_field) {}
  std::size_t line;
  std::optional<std::size_t> field;
};

/// A user's text as a message shows it: in quotes, shortened, and with control characters escaped.
std::string shown(std::string_view text);

/// The length of the whole records at the start of `text`, which may be zero.
std::size_t whole_records(std::string_view text, char separator);

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

class Records {
 public:
  /// Fill this, then call split(). One object serves many stretches, so that its memory is used again.
  std::string& text() { return text_; }
  const std::string& text() const { return text_; }

  /// Rows without any value are skipped. Each other row must have `width` cells; zero takes the first row's width.
  void split(char separator, std::size_t width);

  std::size_t size() const { return row_lines_.size(); }
  std::size_t width() const { return width_; }
  std::size_t lines() const { return lines_; }
  std::size_t line_of(std::size_t row) const { return row_lines_[row]; }

  /// Without its quotes and the spaces around it.
  std::string_view cell(std::size_t row, std::size_t field) const { return text_of(cells_[row * width_ + field]); }

 private:
  struct Cell {
    std::uint32_t begin;
    std::uint32_t end;
  };
  class Cursor;

  std::string_view text_of(Cell cell) const { return trimmed({text_.data() + cell.begin, cell.end - cell.begin}); }
  void require_utf8() const;
  Cell unquote(std::uint32_t quote, Cursor& cursor, std::uint32_t& end);
  bool keeps_row(const Cell* first, const Cell* last, std::size_t line);

  std::string text_;
  Marks marks_;
  std::vector<Cell> cells_;
  std::vector<std::uint32_t> row_lines_;
  std::size_t width_ = 0;
  std::size_t lines_ = 0;
};

}  // namespace hanse
