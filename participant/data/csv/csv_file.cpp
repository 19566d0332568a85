#include "participant/data/csv/csv_file.hpp"

#include <algorithm>

#include "common/model/schema.hpp"

namespace hanse {
namespace {

/// A stretch and its cells stay in a core's cache while each column is decoded.
constexpr std::size_t kStretchBytes = 1 << 18;
/// A wide file gets longer stretches, so that each still has many rows.
constexpr std::size_t kStretchBytesPerColumn = 1 << 10;

struct Slot {
  Records records;
  std::optional<BadRow> fault;
  std::function<void()> finish;
};

BadRow overlong_row() {
  return {0,
          {},
          fmt::format("this row is longer than the limit of {} MiB: look for a quote that never closes",
                      kMaxRowBytes >> 20)};
}

BadRow totals_row(std::size_t line) { return {line, {}, "this row holds totals: remove it"}; }

/// A spreadsheet's sums would otherwise pass for one more row.
bool ends_in_totals(const Records& records) {
  const std::size_t last = records.size() - 1;
  std::size_t field = 0;
  while (records.cell(last, field).empty()) ++field;
  const std::string word = match_key(records.cell(last, field));
  if (word != "total" && word != "totals" && word != "total:" && word != "grand total" && word != "sum") return false;
  for (std::size_t row = 0; row < last; ++row) {
    if (records.cell(row, field) == records.cell(last, field)) return false;
  }
  for (field = 0; field < records.width(); ++field) {
    if (records.cell(last, field).empty()) return true;
  }
  return false;
}

}  // namespace

CsvFile::CsvFile(const std::filesystem::path& path, const CsvFormat& format, std::span<const std::string> expected,
                 Passes passes)
    : source_(path, format.encoding, passes) {
  outline_ = {.name = source_.name(), .head = {&head_}, .can_rescan = source_.can_rewind()};
  try {
    // Until there is room for a header and a row.
    do {
      source_has_more_ = source_.append(unread_, kStretchBytes);
    } while (source_has_more_ && unread_.size() <= kMaxRowBytes &&
             std::ranges::count_if(unread_, [](char byte) { return byte == '\n' || byte == '\r'; }) < 8);
    if (unread_.size() > kMaxRowBytes && unread_.find_first_of("\r\n") > kMaxRowBytes) throw overlong_row();
    header_ = find_header(unread_, format, expected);
    if (header_.names.empty()) fail("{} has no header and no rows", outline_.name);
    name_columns(header_.names);
    outline_.title_lines = header_.title_lines;
    outline_.separator = header_.separator;
    // A wrong header explains more than the bad rows that follow from it.
    for (const std::string& column : expected) field(column);
    unread_.erase(0, header_.bytes);
    const bool all = outline_.head_is_all = !source_has_more_;
    head_.text() = unread_.substr(0, all ? unread_.size() : whole_records(unread_, header_.separator));
    head_.split(header_.separator, header_.names.size());
    outline_.estimated_rows = head_.size() * (all ? 1 : source_.stored_size() / (head_.text().size() + 1) + 1);
  } catch (const BadRow& fault) {
    report_line(fault, header_.lines);
  }
}

std::string CsvFile::explain_columns(const std::string& listed) const {
  return fmt::format(
      "Line {} gives the columns {}. If that is wrong, see --no-header, --skip-lines, --separator and --encoding",
      header_.title_lines + 1, listed);
}

void CsvFile::report_line(const BadRow& fault, std::size_t lines_before) const {
  report(fault, fmt::format("line {}", lines_before + fault.line + 1));
}

void CsvFile::read_stretch(std::string& text) {
  const std::size_t size = std::clamp(kStretchBytesPerColumn * header_.names.size(), kStretchBytes, kMaxRowBytes / 2);
  text = unread_;
  unread_.clear();
  while (source_has_more_ && (source_has_more_ = source_.append(text, size))) {
    if (const std::size_t whole = whole_records(text, header_.separator); whole > 0) {
      unread_.assign(text, whole);
      text.resize(whole);
      return;
    }
    if (text.size() > kMaxRowBytes) throw overlong_row();
  }
}

void CsvFile::scan(const StretchWork& work) {
  if (std::exchange(scanned_, true)) {
    source_.rewind();
    unread_.clear();
    do {
      source_has_more_ = source_.append(unread_, kStretchBytes);
    } while (source_has_more_ && unread_.size() < header_.bytes);
    unread_.erase(0, header_.bytes);
  }
  std::vector<Slot> ring(slots());
  std::size_t lines = header_.lines;
  std::optional<std::size_t> totals_line;

  const auto read = [&](std::size_t slot) {
    try {
      read_stretch(ring[slot].records.text());
      return !ring[slot].records.text().empty();
    } catch (const BadRow& fault) {
      ring[slot].fault = fault;
      source_has_more_ = false;
      return true;
    }
  };
  const auto process = [&](std::size_t slot) {
    auto& [records, fault, finish] = ring[slot];
    if (fault) return;
    try {
      records.split(header_.separator, header_.names.size());
      finish = work({&records});
    } catch (const BadRow& bad) {
      const bool in_last_row = bad.field && bad.line == records.line_of(records.size() - 1);
      fault = in_last_row && ends_in_totals(records) ? totals_row(bad.line) : bad;
    }
  };
  const auto conclude = [&](std::size_t slot) {
    auto& [records, fault, finish] = ring[slot];
    if (fault) report_line(*fault, lines);
    std::exchange(finish, nullptr)();
    if (records.size() > 0) {
      totals_line = ends_in_totals(records) ? std::optional(lines + records.line_of(records.size() - 1)) : std::nullopt;
    }
    lines += records.lines();
  };
  run({read, process, conclude});
  if (totals_line) report_line(totals_row(*totals_line), 0);
}

}  // namespace hanse
