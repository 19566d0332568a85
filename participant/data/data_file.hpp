// Where a bank's rows are, how the file is written, and how the bank's words map onto the schema's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/base/names.hpp"
#include "common/model/schema.hpp"

struct ArrowArrayStream;

namespace hanse {

class Settings;

enum class Decimal : std::uint8_t { point, comma };
template <>
inline constexpr auto kNames<Decimal> = std::array{"point", "comma"};

enum class DateOrder : std::uint8_t { dmy, mdy, ymd };
template <>
inline constexpr auto kNames<DateOrder> = std::array{"dmy", "mdy", "ymd"};

/// What is left unset is worked out from the file, and an ambiguous file is refused.
struct CsvFormat {
  std::string encoding;   // A name that iconv knows. Empty for UTF-8.
  std::string separator;  // One character, or "tab".
  std::optional<Decimal> decimal;
  std::optional<DateOrder> date_order;    // Of dates that do not start with a year of four digits.
  std::optional<std::size_t> skip_lines;  // Above the header.
  bool header = true;                     // Without one, the columns are named 1, 2, 3...
  std::vector<std::string> missing;       // Spellings of a missing value, beside the usual ones.
};

/// In any letter case. Null where there is none.
template <class Value>
const Value* find_by_name(const std::map<std::string, Value>& entries, const std::string& name) {
  if (entries.empty()) return nullptr;
  const std::string key = match_key(name);
  const auto entry = std::ranges::find_if(entries, [&](const auto& each) { return match_key(each.first) == key; });
  return entry == entries.end() ? nullptr : &entry->second;
}

struct Mapping {
  std::map<std::string, std::string> columns;  // From the schema's name to the bank's.
  std::vector<std::string> fraud;              // The bank's spellings of the label, in place of the schema's.
  std::vector<std::string> genuine;
  std::vector<std::string> unlabelled;
  // From the schema's column and level to the bank's spellings of that level.
  std::map<std::string, std::map<std::string, std::vector<std::string>>> levels;

  /// The bank's name for a column of the schema.
  std::string own_name(const std::string& name) const;
};

/// Fills `out` with a table from its first row, or throws. It may be called several times, on the reader's thread.
/// The stream's own callbacks are called one at a time, on any thread.
using OpenStream = std::function<void(ArrowArrayStream* out)>;

struct DataFile {
  std::filesystem::path path;  // CSV, plain or gzip, Parquet, or a folder of such parts. "-" is standard input.
  CsvFormat format;
  Mapping mapping;
  OpenStream stream;  // A table in memory. With one, `path` is only its name in messages.
};

/// Differs wherever two files' settings do, apart from the path.
std::string settings_text(const DataFile& file);

/// Reads the keys encoding, separator, decimal, date_order, skip_lines, header and missing.
CsvFormat read_csv_format(const Settings& table);
/// Reads the keys fraud, genuine and unlabelled, and the tables columns and levels.
Mapping read_mapping(const Settings& table);
/// Reads the key `file`, a format and a mapping from one table, such as a participant's [data].
DataFile read_data_file(const Settings& table);

}  // namespace hanse
