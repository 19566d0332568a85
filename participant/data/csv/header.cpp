#include "participant/data/csv/header.hpp"

#include <algorithm>
#include <set>

#include "common/model/schema.hpp"
#include "participant/data/csv/records.hpp"

namespace hanse {
namespace {

constexpr std::size_t kTitleLines = 50;
constexpr std::size_t kTitleBytes = 1 << 14;

std::size_t after_line(std::string_view text, std::size_t from) {
  const std::size_t end = text.find_first_of("\r\n", from);
  return end == text.npos ? text.size() : end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
}

/// The commonest last, because the rarer ones seldom stand in a cell.
std::string separators_to_try(const std::string& setting) {
  if (setting.empty()) return "\t;|,";
  if (setting == "tab" || setting == "\\t" || setting == "\t") return "\t";
  if (setting.size() != 1 || setting[0] <= ' ' || setting[0] == '"') {
    fail("the separator is {}: give one visible character, or tab", shown(setting));
  }
  return setting;
}

/// The first record with a value after `start`, as a header. It has no names where that record is malformed.
CsvHeader record_after(std::string_view text, const CsvHeader& start) {
  CsvHeader header{.separator = start.separator, .bytes = start.bytes, .lines = start.lines};
  Records records;
  while (header.bytes < text.size() && records.size() == 0) {
    const std::size_t begin = header.bytes;
    header.title_lines = header.lines;
    do {
      header.bytes = after_line(text, header.bytes);
      ++header.lines;
      records.text().assign(text.substr(begin, header.bytes - begin)).push_back('\n');
    } while (whole_records(records.text(), header.separator) == 0 && header.lines < header.title_lines + kTitleLines);
    try {
      records.split(header.separator, 0);
    } catch (const BadRow&) {
      return header;
    }
  }
  for (std::size_t field = 0; field < std::min(records.width(), kMaxColumns + 1); ++field) {
    header.names.emplace_back(records.cell(0, field));
  }
  return header;
}

CsvHeader first_record(std::string_view text, CsvHeader start, std::string_view separators) {
  CsvHeader first;
  for (const char separator : separators) {
    start.separator = separator;
    first = record_after(text, start);
    const std::size_t next_width = record_after(text, first).names.size();
    if (first.names.size() > 1 && (next_width == first.names.size() || next_width == 0)) break;
  }
  return first;
}

CsvHeader best_match(std::string_view text, CsvHeader start, std::string_view separators, std::size_t lines,
                     std::span<const std::string> expected) {
  std::set<std::string> keys;
  for (const std::string& name : expected) keys.insert(match_key(name));
  CsvHeader best = first_record(text, start, separators);
  std::pair<std::size_t, std::size_t> best_rank{0, SIZE_MAX};
  for (const std::size_t limit = start.bytes + kTitleBytes; lines > 0 && start.bytes < limit; --lines) {
    for (const char separator : separators) {
      start.separator = separator;
      CsvHeader candidate = record_after(text, start);
      auto unseen = keys;
      for (const std::string& name : candidate.names) unseen.erase(match_key(name));
      const std::pair rank{keys.size() - unseen.size(), candidate.names.size()};
      if (rank > best_rank) std::tie(best_rank, best) = std::tuple(rank, std::move(candidate));
    }
    start.bytes = after_line(text, start.bytes);
    ++start.lines;
  }
  return best;
}

/// Some programs end the header with a separator and not the rows, or the reverse.
void match_trailing_separator(CsvHeader& header, const std::vector<std::string>& row) {
  const bool header_is_longer = header.names.size() == row.size() + 1 && header.names.back().empty();
  const bool row_is_longer = row.size() == header.names.size() + 1 && row.back().empty();
  if (!row.empty() && (header_is_longer || row_is_longer)) header.names.resize(row.size());
}

}  // namespace

CsvHeader find_header(std::string_view text, const CsvFormat& format, std::span<const std::string> expected) {
  const std::string separators = separators_to_try(format.separator);
  CsvHeader start{.bytes = text.starts_with("\xEF\xBB\xBF") ? 3U : 0U};
  for (; start.lines < format.skip_lines.value_or(0) && start.bytes < text.size(); ++start.lines) {
    start.bytes = after_line(text, start.bytes);
  }
  CsvHeader header = format.header ? best_match(text, start, separators, format.skip_lines ? 1 : kTitleLines, expected)
                                   : first_record(text, start, separators);
  if (header.names.empty()) {
    Records malformed;
    malformed.text() = std::string(start.lines, '\n').append(text.substr(start.bytes, header.bytes - start.bytes));
    malformed.split(header.separator, 0);
  }
  if (header.names.size() > kMaxColumns) {
    throw BadRow(header.title_lines, {},
                 fmt::format("there are more than {} columns, which is the limit", kMaxColumns));
  }
  if (format.header) {
    match_trailing_separator(header, record_after(text, header).names);
    return header;
  }
  for (std::size_t field = 0; field < header.names.size(); ++field) header.names[field] = std::to_string(field + 1);
  return {header.separator, header.names, start.lines, start.bytes, start.lines};
}

}  // namespace hanse
