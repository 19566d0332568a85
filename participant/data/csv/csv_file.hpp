// A CSV file whose rows are handed to all cores, a stretch at a time.
#pragma once

#include <span>

#include "participant/data/csv/header.hpp"
#include "participant/data/csv/records.hpp"
#include "participant/data/csv/text_source.hpp"
#include "participant/data/part.hpp"

namespace hanse {

inline constexpr std::size_t kMaxRowBytes = 4 << 20;

class CsvFile : public TablePart {
 public:
  /// `expected` holds names by which to know the header.
  CsvFile(const std::filesystem::path& path, const CsvFormat& format, std::span<const std::string> expected,
          Passes passes);

  void scan(const StretchWork& work) override;

 private:
  std::string explain_columns(const std::string& listed) const override;
  void read_stretch(std::string& text);
  [[noreturn]] void report_line(const BadRow& fault, std::size_t lines_before) const;

  TextSource source_;
  CsvHeader header_;
  Records head_;
  std::string unread_;  // Taken from the source and not yet handed out.
  bool source_has_more_ = true;
  bool scanned_ = false;
};

}  // namespace hanse
