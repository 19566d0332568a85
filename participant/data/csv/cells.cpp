#include "participant/data/csv/cells.hpp"

#include <fast_float/fast_float.h>
#include <uninorm.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "common/model/schema.hpp"
#include "participant/data/csv/records.hpp"

namespace hanse {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

template <class List = Words>
bool is_among(std::string_view cell, const List& words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return same_word(word, cell); });
}

bool take_prefix(std::string_view& text, Words words) {
  const auto* word = std::ranges::find_if(words, [&](std::string_view each) { return text.starts_with(each); });
  if (word != words.end()) text.remove_prefix(word->size());
  return word != words.end();
}

bool take_suffix(std::string_view& text, Words words) {
  const auto* word = std::ranges::find_if(words, [&](std::string_view each) { return text.ends_with(each); });
  if (word != words.end()) text.remove_suffix(word->size());
  return word != words.end();
}

/// Leaves the digits and their separators, and returns the sign.
double take_sign_and_unit(std::string_view& text) {
  const Words minus{"-", "\u2212"};
  const Words units{"$", "€", "£", "¥", "₹", "%"};
  const Words spaces{" ", "\u00a0", "\u202f"};
  bool negative = text.starts_with('(') && text.ends_with(')');
  if (negative) text = text.substr(1, text.size() - 2);
  negative = negative || take_prefix(text, minus) || (!take_prefix(text, {"+"}) && take_suffix(text, minus));
  if (take_prefix(text, units)) {
    take_prefix(text, spaces);
    negative = negative || take_prefix(text, minus);
  } else if (take_suffix(text, units)) {
    take_suffix(text, spaces);
  }
  return negative ? -1 : 1;
}

std::optional<double> parse_plain(std::string_view text, char point) {
  double value = 0;
  return read_plain_number(text, point, value) ? std::optional(value) : std::nullopt;
}

std::optional<double> parse_grouped(std::string_view text, char point, std::string_view grouping) {
  if (text.empty() || (!is_digit(text[0]) && text[0] != point)) return std::nullopt;
  if (const auto plain = parse_plain(text, point)) return plain;
  std::string digits;
  const auto take_digits = [&] {
    const std::size_t count = std::ranges::find_if_not(text, is_digit) - text.begin();
    digits += text.substr(0, count);
    text.remove_prefix(count);
    return count;
  };
  std::size_t group = take_digits();
  if (group == 0 || group > 3 || digits[0] == '0') return std::nullopt;
  while (take_prefix(text, {grouping, " ", "'", "\u2019", "\u00a0", "\u202f"})) {
    group = take_digits();
    // Indian grouping, as in 12,34,567, has pairs before the last group.
    if (group != 3 && (group != 2 || !text.starts_with(','))) return std::nullopt;
  }
  return group == 3 ? parse_plain(digits.append(text), point) : std::nullopt;
}

/// A Mac writes an accent apart from its letter.
std::string composed(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return std::string(text);
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> bytes(
      u8_normalize(UNINORM_NFC, reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), nullptr, &size),
      std::free);
  if (!bytes) throw std::bad_alloc();
  return {bytes.get(), bytes.get() + size};
}

}  // namespace

[[gnu::flatten]] bool read_plain_number(std::string_view cell, char point, double& value) {
  const fast_float::parse_options notation(fast_float::general, point);
  const auto [end, error] = fast_float::from_chars_advanced(cell.begin(), cell.end(), value, notation);
  return error == std::errc() && end == cell.end() && std::isfinite(value);
}

Readings<double> read_number(std::string_view cell) {
  if (cell.empty() || (cell[0] >= 'A' && cell[0] <= 'z')) return {};
  const bool bare = is_digit(cell.front()) && is_digit(cell.back());
  const double sign = bare ? 1 : take_sign_and_unit(cell);
  Readings<double> readings{parse_grouped(cell, '.', ","), parse_grouped(cell, ',', ".")};
  if (readings.first) *readings.first *= sign;
  if (readings.second) *readings.second *= sign;
  return readings;
}

bool is_missing(std::string_view cell, const CsvFormat& format) {
  return is_among(cell, kMissingTexts) ||
         (!format.missing.empty() &&
          (is_among(cell, format.missing) || is_among(without_zero_fraction(cell), format.missing)));
}

bool is_missing_quantity(std::string_view cell, const CsvFormat& format) {
  return is_missing(cell, format) || is_among(cell, {"None", "NaT", "-", "."});
}

std::string_view without_zero_fraction(std::string_view cell) {
  const std::size_t point = cell.find_first_not_of("-0123456789");
  const bool whole = point > 0 && point < cell.size() - 1 && (cell[point] == '.' || cell[point] == ',') &&
                     cell.size() - point <= 3 && cell.find_first_not_of('0', point + 1) == cell.npos;
  return whole ? cell.substr(0, point) : cell;
}

std::string level_key(std::string_view cell) { return match_key(composed(without_zero_fraction(trimmed(cell)))); }

// FNV-1a, then SplitMix64's finaliser so that the high bits are uniform too.
std::uint64_t hash_cell(std::string_view cell) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : cell) hash = (hash ^ byte) * 0x100000001b3;
  hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
  return hash ^ (hash >> 31);
}

}  // namespace hanse
