// The rows that a DataFile names, as one table: CSV, Parquet, a table in memory, or a folder of parts.
#pragma once

#include <memory>
#include <span>

#include "participant/data/csv/text_source.hpp"
#include "participant/data/folder.hpp"
#include "participant/data/part.hpp"

namespace hanse {

class RowSource {
 public:
  /// `expected` holds names by which to know a header. `file` must outlive the source.
  RowSource(const DataFile& file, std::span<const std::string> expected, Passes passes);

  const std::string& name() const { return outline_.name; }
  const CsvFormat& format() const { return file_.format; }
  /// A folder has the columns of its first part with rows, and then that part's keys.
  const TableOutline& outline() const { return outline_; }
  /// Where the column of this name is. Fails unless there is exactly one.
  std::size_t field(std::string_view column) const;

  void scan(const StretchWork& work);

 private:
  std::unique_ptr<TablePart> open(const PartFile& stored) const;
  PartLayout lay_out(const TablePart& part, const PartFile& stored) const;

  const DataFile& file_;
  std::vector<std::string> expected_;
  Passes passes_;
  std::vector<PartFile> parts_;  // From the first with rows.
  std::unique_ptr<TablePart> first_;
  PartLayout first_layout_;
  TableOutline outline_;
};

/// For a reader that met std::bad_alloc, and has freed its rows.
[[noreturn]] void fail_out_of_memory(const DataFile& file);

}  // namespace hanse
