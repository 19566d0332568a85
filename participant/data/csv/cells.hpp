// What a cell's text means: a number, a moment, or nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "participant/data/data_file.hpp"

namespace hanse {

inline constexpr std::array<std::string_view, 9> kMissingTexts{"",  "NA",   "N/A",  "NaN", "NULL",
                                                               "?", "#N/A", "<NA>", "\\N"};

/// A cell under each of two conventions: decimal point and comma, or day first and month first.
template <class T>
struct Readings {
  std::optional<T> first;
  std::optional<T> second;

  bool any() const { return first || second; }
  bool ambiguous() const { return first && second && *first != *second; }

  /// With no convention, the only reading that there is.
  template <class Convention>
  std::optional<T> under(std::optional<Convention> convention) const {
    if (convention) return *convention == Convention{} ? first : second;
    if (ambiguous()) return std::nullopt;
    return first ? first : second;
  }
};

/// A finite number as programs write it, such as -1.5e3. False for any other cell.
bool read_plain_number(std::string_view cell, char point, double& value);

/// Takes thousands separators, a currency or percent sign, and a minus before, after or as brackets. Always finite.
Readings<double> read_number(std::string_view cell);

struct DateTime {
  std::int64_t local = 0;  // Seconds since 1970 on the clock as written.
  std::int32_t zone = 0;   // Seconds ahead of UTC.

  std::int64_t utc() const { return local - zone; }
  bool operator==(const DateTime&) const = default;
};

/// A date, a time of day, or both.
Readings<DateTime> read_moment(std::string_view cell, std::optional<DateOrder> order = {});
/// Six or eight digits, year first unless `order` says otherwise, or nine or ten, which are seconds since 1970.
std::optional<DateTime> read_compact_date(std::string_view cell, std::optional<DateOrder> order);

/// Equal but for the case of ASCII letters.
inline bool same_word(std::string_view left, std::string_view right) {
  const auto lower = [](char byte) { return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte; };
  return std::ranges::equal(left, right, {}, lower, lower);
}

/// NA, NULL, ? and the like, or one of the user's own spellings.
bool is_missing(std::string_view cell, const CsvFormat& format);
/// Also the words that are missing values among numbers and dates, but levels among categories.
bool is_missing_quantity(std::string_view cell, const CsvFormat& format);

/// A code such as 5411 is the same after a program has made 5411.0 of it.
std::string_view without_zero_fraction(std::string_view cell);
/// The form in which levels and labels are compared.
std::string level_key(std::string_view cell);

/// The same in every release, since a row's fold depends on it.
std::uint64_t hash_cell(std::string_view cell);

}  // namespace hanse
