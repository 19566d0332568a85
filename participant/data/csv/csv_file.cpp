#include "participant/data/csv/csv_file.hpp"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "common/model/schema.hpp"

namespace hanse {
namespace {

/// A stretch and its cells stay in a core's cache while each column is decoded.
constexpr std::size_t kStretchBytes = 1 << 18;
/// A wide file gets longer stretches, so that each still has many rows.
constexpr std::size_t kStretchBytesPerColumn = 1 << 10;

struct Stretch {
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

CsvFile::CsvFile(const DataFile& file, std::span<const std::string> expected, Passes passes)
    : source_(file.path, file.format.encoding, passes), format_(file.format) {
  try {
    // Until there is room for a header and a row.
    do {
      source_has_more_ = source_.append(unread_, kStretchBytes);
    } while (source_has_more_ && unread_.size() <= kMaxRowBytes &&
             std::ranges::count_if(unread_, [](char byte) { return byte == '\n' || byte == '\r'; }) < 8);
    if (unread_.size() > kMaxRowBytes && unread_.find_first_of("\r\n") > kMaxRowBytes) throw overlong_row();
    header_ = find_header(unread_, format_, expected);
    if (header_.names.empty()) fail("{} has no header and no rows", name());
    for (std::size_t field = 0; field < header_.names.size(); ++field)
      fields_.emplace(match_key(header_.names[field]), field);
    // A wrong header explains more than the bad rows that follow from it.
    for (const std::string& column : expected) field(column);
    unread_.erase(0, header_.bytes);
    head_is_all_ = !source_has_more_;
    head_.text() = unread_.substr(0, head_is_all_ ? unread_.size() : whole_records(unread_, header_.separator));
    head_.split(header_.separator, header_.names.size());
  } catch (const BadRow& fault) {
    report(fault, header_.lines);
  }
}

std::size_t CsvFile::field(std::string_view column) const {
  const std::string key = match_key(column);
  if (fields_.count(key) == 1) return fields_.find(key)->second;
  if (fields_.contains(key)) fail("{} has more than one column named {}: rename one", name(), shown(column));
  constexpr std::size_t kListed = 40;
  std::string found;
  for (std::size_t field = 0; field < std::min(header_.names.size(), kListed); ++field) {
    found += (field > 0 ? ", " : "") + shown(header_.names[field]);
  }
  fail(
      "{} has no column {}. Line {} gives the columns {}{}. If that is wrong, see --no-header, --skip-lines, "
      "--separator and --encoding",
      name(), shown(column), header_.title_lines + 1, found, header_.names.size() > kListed ? " and more" : "");
}

std::size_t CsvFile::estimated_rows() const {
  return head_is_all_ ? head_.size() : head_.size() * (source_.stored_size() / kStretchBytes + 1);
}

void CsvFile::report(const BadRow& fault, std::size_t lines_before) const {
  fail("{}, line {}{}: {}", name(), lines_before + fault.line + 1,
       fault.field ? ", column " + shown(header_.names[*fault.field]) : "", fault.what());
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

void CsvFile::scan(const Work& work) {
  if (std::exchange(scanned_, true)) {
    source_.rewind();
    unread_.clear();
    do {
      source_has_more_ = source_.append(unread_, kStretchBytes);
    } while (source_has_more_ && unread_.size() < header_.bytes);
    unread_.erase(0, header_.bytes);
  }
  // Stretches finish in order, so the oldest of this ring is free whenever a new one starts.
  std::vector<Stretch> ring(2 * tbb::this_task_arena::max_concurrency());
  std::size_t started = 0;
  std::size_t lines = header_.lines;
  std::optional<std::size_t> totals_line;

  const auto read = [&](tbb::flow_control& control) {
    Stretch* stretch = &ring[started++ % ring.size()];
    try {
      read_stretch(stretch->records.text());
      if (stretch->records.text().empty()) control.stop();
    } catch (const BadRow& fault) {
      stretch->fault = fault;
      source_has_more_ = false;
    }
    return stretch;
  };
  const auto process = [&](Stretch* stretch) {
    if (stretch->fault) return stretch;
    try {
      stretch->records.split(header_.separator, header_.names.size());
      stretch->finish = work(stretch->records);
    } catch (const BadRow& fault) {
      const Records& records = stretch->records;
      const bool in_last_row = fault.field && fault.line == records.line_of(records.size() - 1);
      stretch->fault = in_last_row && ends_in_totals(records) ? totals_row(fault.line) : fault;
    }
    return stretch;
  };
  const auto finish = [&](Stretch* stretch) {
    if (stretch->fault) report(*stretch->fault, lines);
    std::exchange(stretch->finish, nullptr)();
    if (const Records& records = stretch->records; records.size() > 0) {
      totals_line = ends_in_totals(records) ? std::optional(lines + records.line_of(records.size() - 1)) : std::nullopt;
    }
    lines += stretch->records.lines();
  };
  tbb::parallel_pipeline(ring.size(), tbb::make_filter<void, Stretch*>(tbb::filter_mode::serial_in_order, read) &
                                          tbb::make_filter<Stretch*, Stretch*>(tbb::filter_mode::parallel, process) &
                                          tbb::make_filter<Stretch*, void>(tbb::filter_mode::serial_in_order, finish));
  if (totals_line) report(totals_row(*totals_line), 0);
}

}  // namespace hanse
