#include "participant/data/csv/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/locale/utf.hpp>

namespace hanse {
namespace {

bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

/// CR LF is one line end, counted at its LF.
bool ends_line(const std::string& text, std::size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n');
}

/// A quote in the middle of a cell, as in 5" disk, is plain text.
bool opens_cell(std::string_view text, std::size_t quote, char separator) {
  while (quote > 0 && text[quote - 1] == ' ') --quote;
  return quote == 0 || text[quote - 1] == separator || is_line_end(text[quote - 1]);
}

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  for (std::size_t at = opening + 1; at < text.size(); ++at) {
    if (text[at] != '"') continue;
    if (at + 1 == text.size() || text[at + 1] != '"') return at;
    ++at;
  }
  return text.npos;
}

}  // namespace

std::string shown(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  return fmt::format("{:?}{}", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

std::size_t whole_records(std::string_view text, char separator) {
  if (text.ends_with('\r')) text.remove_suffix(1);  // Its LF may be still to come.
  std::size_t whole = 0;
  for (std::size_t from = 0;;) {
    std::size_t quote = text.find('"', from);
    while (quote != text.npos && !opens_cell(text, quote, separator)) quote = text.find('"', quote + 1);
    std::size_t end = std::min(quote, text.size());
    while (end > from && !is_line_end(text[end - 1])) --end;
    if (end > from) whole = end;
    const std::size_t closing = quote == text.npos ? quote : closing_quote(text, quote);
    if (closing == text.npos) return whole;
    from = closing + 1;
  }
}

class Records::Cursor {
 public:
  static constexpr std::uint32_t kEnd = UINT32_MAX;
  explicit Cursor(const Marks& marks) : words_(marks.bits.data()), size_(marks.bits.size()), bits_(words_[0]) {}

  std::uint32_t next() {
    while (bits_ == 0) {
      if (++word_ >= size_) return kEnd;
      bits_ = words_[word_];
    }
    const std::uint32_t at = 64 * word_ + std::countr_zero(bits_);
    bits_ &= bits_ - 1;
    return at;
  }

 private:
  const std::uint64_t* words_;
  std::size_t size_;
  std::uint64_t bits_;
  std::size_t word_ = 0;
};

void Records::require_utf8() const {
  namespace utf = boost::locale::utf;
  std::size_t line = 0;
  for (auto at = text_.begin(); at != text_.end();) {
    line += ends_line(text_, at - text_.begin());
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text_.end()))) {
      throw BadRow(line, {}, "this is not UTF-8 text: save it as CSV, or give --encoding, such as cp1252 or utf-16");
    }
  }
}

/// Reads the cell that opens at `quote`, and sets `end` to the separator or line end after it.
inline Records::Cell Records::unquote(std::uint32_t quote, Cursor& cursor, std::uint32_t& end) {
  const std::size_t line = lines_;
  bool doubled = false;
  std::uint32_t closing = 0;
  for (;;) {
    closing = cursor.next();
    if (closing == Cursor::kEnd) throw BadRow(line, {}, "a quote opens here and never closes: close or remove it");
    lines_ += ends_line(text_, closing);
    if (text_[closing] != '"') continue;
    end = cursor.next();
    if (end != closing + 1 || text_[end] != '"') break;
    doubled = true;
  }
  if (text_[end] == '"' || !text_of({closing + 1, end}).empty()) {
    throw BadRow(line, {}, "text follows the quote that closes a cell: write a quote inside a cell as two");
  }
  if (!doubled) return {quote + 1, closing};
  std::uint32_t kept = quote + 1;
  for (std::uint32_t at = kept; at < closing; at += text_[at] == '"' ? 2 : 1) text_[kept++] = text_[at];
  return {quote + 1, kept};
}

inline bool Records::keeps_row(const Cell* first, const Cell* last, std::size_t line) {
  if (std::all_of(first, last, [&](Cell cell) { return text_of(cell).empty(); })) return false;
  const std::size_t cells = last - first;
  if (width_ == 0) width_ = cells;
  if (cells != width_) {
    throw BadRow(line, {},
                 fmt::format("this row has {} cells where the table has {}, and starts with {}: correct or remove it",
                             cells, width_, shown(text_of(*first))));
  }
  row_lines_.push_back(line);
  return true;
}

void Records::split(char separator, std::size_t width) {
  if (!text_.empty() && !is_line_end(text_.back())) text_ += '\n';
  find_marks(text_, separator, marks_);
  if (!marks_.ascii) require_utf8();
  if (cells_.size() < marks_.count) cells_.resize(marks_.count);
  row_lines_.clear();
  width_ = width;
  lines_ = 0;

  const std::string_view text = text_;
  Cursor cursor(marks_);
  Cell* row = cells_.data();
  Cell* next = row;
  std::size_t row_line = 0;
  for (std::uint32_t begin = 0, end = 0; (end = cursor.next()) != Cursor::kEnd;) {
    if (text[end] != '"') {
      *next++ = {begin, end};
    } else if (opens_cell(text, end, separator)) {
      *next++ = unquote(end, cursor, end);
    } else {
      continue;
    }
    if (text[end] != separator) {
      if (!ends_line(text_, end)) end = cursor.next();
      row = next = keeps_row(row, next, row_line) ? next : row;
      row_line = ++lines_;
    }
    begin = end + 1;
  }
}

}  // namespace hanse
