// Finds a CSV file's separator and header, below any title.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "participant/data/data_file.hpp"

namespace hanse {

struct CsvHeader {
  char separator = ',';
  std::vector<std::string> names;  // One for each cell of a row. Empty for a file without text.
  std::size_t title_lines = 0;
  // What stands before the first row.
  std::size_t bytes = 0;
  std::size_t lines = 0;
};

/// The header is the line near the start of `text` that holds most of the `expected` names. Throws BadRow.
CsvHeader find_header(std::string_view text, const CsvFormat& format, std::span<const std::string> expected);

}  // namespace hanse
