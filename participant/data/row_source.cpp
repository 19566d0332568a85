#include "participant/data/row_source.hpp"

#include <algorithm>

#include "common/model/schema.hpp"
#include "participant/data/arrow/arrow_table.hpp"
#include "participant/data/csv/csv_file.hpp"
#include "participant/data/parquet.hpp"

namespace hanse {
namespace {

std::optional<std::string> key_of(const PartFile& stored, std::string_view column) {
  for (const auto& [name, value] : stored.keys) {
    if (match_key(name) == match_key(column)) return std::string(trimmed(value));
  }
  return std::nullopt;
}

}  // namespace

RowSource::RowSource(const DataFile& file, std::span<const std::string> expected, Passes passes)
    : file_(file),
      expected_(expected.begin(), expected.end()),
      passes_(passes),
      parts_(file.stream ? std::vector(1, PartFile{file.path}) : list_parts(file.path)) {
  auto stored = parts_.begin();
  first_ = open(*stored);
  const auto has_no_rows = [](const TableOutline& part) { return part.head_is_all && part.head.size() == 0; };
  while (has_no_rows(first_->outline()) && stored + 1 != parts_.end()) first_ = open(*++stored);
  parts_.erase(parts_.begin(), stored);

  outline_ = first_->outline();
  for (const auto& key : parts_.front().keys) {
    if (first_->count(key.first) == 0) outline_.columns.push_back(key.first);
  }
  first_layout_ = lay_out(*first_, parts_.front());
  outline_.head.layout = &first_layout_;
  if (parts_.front().path == file.path) return;
  outline_.name = file.path.string();
  outline_.head_is_all = outline_.head_is_all && parts_.size() == 1;
  double bytes = 0;
  for (const PartFile& part : parts_) bytes += static_cast<double>(part.bytes);
  outline_.estimated_rows = static_cast<std::size_t>(outline_.estimated_rows * (bytes / parts_.front().bytes));
}

std::unique_ptr<TablePart> RowSource::open(const PartFile& stored) const {
  if (file_.stream) return open_arrow_table(stored.path, file_.stream);
  if (is_parquet(stored.path)) {
    return open_arrow_table(stored.path, [path = stored.path](ArrowArrayStream* out) { open_parquet(path, out); });
  }
  std::vector<std::string> expected = expected_;
  std::erase_if(expected, [&](const std::string& column) { return key_of(stored, column).has_value(); });
  return std::make_unique<CsvFile>(stored.path, file_.format, expected, passes_);
}

PartLayout RowSource::lay_out(const TablePart& part, const PartFile& stored) const {
  PartLayout layout{&part};
  for (const std::string& column : outline_.columns) {
    PartLayout::Place& place = layout.places.emplace_back(PartLayout::Place{column});
    if (part.count(column) == 1) place.field = part.field(column);
    if (part.count(column) == 0) place.key = key_of(stored, column);
  }
  return layout;
}

std::size_t RowSource::field(std::string_view column) const {
  for (std::size_t key = first_->outline().columns.size(); key < outline_.columns.size(); ++key) {
    if (match_key(outline_.columns[key]) == match_key(column)) return key;
  }
  return first_->field(column);
}

void RowSource::scan(const StretchWork& work) {
  const auto scan_part = [&](TablePart& part, const PartLayout& layout) {
    part.scan([&](const RowStretch& stretch) { return work({stretch.records, stretch.arrow, &layout}); });
  };
  scan_part(*first_, first_layout_);
  for (const PartFile& stored : std::span(parts_).subspan(1)) {
    const std::unique_ptr<TablePart> part = open(stored);
    scan_part(*part, lay_out(*part, stored));
  }
}

void fail_out_of_memory(const DataFile& file) {
  fail("{} does not fit in memory: use fewer rows or columns, or a larger machine",
       file.path == "-" ? "standard input" : file.path.string());
}

}  // namespace hanse
