// Cells of the CSV files that Hanse writes.
#pragma once

#include <string>
#include <string_view>

namespace hanse {

/// Text as one cell, quoted where it must be. Text that a spreadsheet would run as a formula gets a leading
/// apostrophe; a plain signed number is no formula and stays as it is.
std::string csv_cell(std::string_view text);

}  // namespace hanse
