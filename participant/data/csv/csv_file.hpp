// A CSV file whose rows are handed to all cores, a stretch at a time.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "participant/data/csv/header.hpp"
#include "participant/data/csv/records.hpp"
#include "participant/data/csv/text_source.hpp"
#include "participant/data/data_file.hpp"

namespace hanse {

inline constexpr std::size_t kMaxRowBytes = 4 << 20;

class CsvFile {
 public:
  /// `expected` holds names by which to know the header.
  CsvFile(const DataFile& file, std::span<const std::string> expected, Passes passes);

  const std::string& name() const { return source_.name(); }
  const CsvFormat& format() const { return format_; }
  const CsvHeader& header() const { return header_; }
  /// Where the column of this name is. Fails unless there is exactly one.
  std::size_t field(std::string_view column) const;

  /// The first rows.
  const Records& head() const { return head_; }
  bool head_is_all() const { return head_is_all_; }
  bool can_rescan() const { return source_.can_rewind(); }
  /// Too low for a compressed file or a pipe.
  std::size_t estimated_rows() const;

  /// Calls `work` in parallel on every stretch of rows. What it returns is called in the file's order, one at a time.
  using Work = std::function<std::function<void()>(const Records&)>;
  void scan(const Work& work);

 private:
  void read_stretch(std::string& text);
  [[noreturn]] void report(const BadRow& fault, std::size_t lines_before) const;

  TextSource source_;
  CsvFormat format_;
  CsvHeader header_;
  std::multimap<std::string, std::size_t> fields_;
  Records head_;
  bool head_is_all_ = false;
  std::string unread_;  // Taken from the source and not yet handed out.
  bool source_has_more_ = true;
  bool scanned_ = false;
};

}  // namespace hanse
