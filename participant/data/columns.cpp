#include "participant/data/columns.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <limits>

#include "participant/data/csv/short_decimal.hpp"

namespace hanse {
namespace {

constexpr std::string_view kNotFinite =
    "is not a finite number: correct it, or name it with --missing. "
    "If the column holds no numbers, see --category and --ignore";

[[gnu::noinline]] double decode_unusual_number(const Field& field, std::size_t row) {
  if (is_missing_quantity(field[row], field.format)) return NAN;
  const auto readings = read_number(field[row]);
  if (const auto number = readings.under(field.format.decimal)) return *number;
  if (readings.ambiguous()) field.reject(row, "could have a decimal point or comma: say which with --decimal");
  if (readings.any()) {
    field.reject(row, fmt::format("does not fit the decimal {} of this file: correct it, or see --decimal",
                                  name_of(*field.format.decimal)));
  }
  field.reject(row, kNotFinite);
}

std::optional<DateTime> decode_moment(const Field& field, std::size_t row) {
  const auto readings = read_moment(field[row], field.format.date_order);
  if (!field.format.missing.empty() && is_missing(field[row], field.format)) return std::nullopt;
  if (const auto moment = readings.under(field.format.date_order)) return moment;
  if (is_missing_quantity(field[row], field.format)) return std::nullopt;
  if (readings.ambiguous()) field.reject(row, "could start with its day or its month: say which with --date-order");
  if (readings.any()) {
    field.reject(row, fmt::format("does not fit the date order {} of this file: correct it, or see --date-order",
                                  name_of(*field.format.date_order)));
  }
  field.reject(row, "is not a date or time such as 2024-01-31 13:45:00: correct it, or see --missing and --ignore");
}

/// Each row's `number_in`, less the offset.
template <class Number, class Source>
[[gnu::flatten]] std::vector<Number> narrowed(const Field& field, double offset, const Source& number_in) {
  std::vector<Number> numbers(field.size());
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const double value = number_in(row) - offset;
    if (std::abs(value) > std::numeric_limits<Number>::max()) [[unlikely]] {
      field.reject(
          row, std::isinf(value) ? kNotFinite : "is beyond the limit of 3.4e38: correct it, or name it with --missing");
    }
    numbers[row] = static_cast<Number>(value);
  }
  return numbers;
}

DateTime decode_date(const Field& field, std::size_t row) {
  const std::string_view cell = field[row];
  auto date = read_compact_date(without_zero_fraction(cell), field.format.date_order);
  if (!date) date = read_moment(cell, field.format.date_order).under(field.format.date_order);
  if (!date && read_number(cell).any()) {
    field.reject(row, "is not a date such as 240131 or 20240131: correct it, or give its order with --date-order");
  }
  if (!date) date = decode_moment(field, row);
  if (!date) field.reject(row, "is missing, and each row needs its date: fill it in or remove the row");
  if (cell.find(':') < 3) field.reject(row, "is a time of day, and each row needs its date");
  return *date;
}

/// Gives each distinct `key_in` a row a level, in order of first appearance.
template <class KeyIn>
TextColumn code_by(const Field& field, const KeyIn& key_in) {
  TextColumn column{.codes = std::vector<std::uint32_t>(field.size())};
  using Key = decltype(key_in(0));
  boost::unordered_flat_map<Key, std::uint32_t> codes;
  Key previous{};
  for (std::size_t row = 0; row < field.size(); ++row) {
    const Key key = key_in(row);
    // A label is nearly always that of the row before.
    if (std::exchange(previous, key) == key && row > 0) {
      column.codes[row] = column.codes[row - 1];
      continue;
    }
    const auto [entry, added] = codes.try_emplace(key, column.levels.size());
    if (added) column.levels.push_back(field.text(row));
    column.codes[row] = entry->second;
  }
  return column;
}

}  // namespace

std::vector<double> typed_numbers(const Field& field, FloatDigits floats) {
  if (field.format.missing.empty()) return field.arrow()->numbers(floats);
  std::vector<double> numbers = field.arrow()->numbers(FloatDigits::written);
  for (const std::string& spelling : field.format.missing) {
    auto number = read_number(spelling).under(field.format.decimal);
    if (same_word(spelling, "inf")) number = HUGE_VAL;
    if (same_word(spelling, "-inf")) number = -HUGE_VAL;
    if (number) std::ranges::replace(numbers, *number, NAN);
  }
  return numbers;
}

template <class Number>
std::vector<Number> decode_numbers(const Field& field, double offset) {
  if (field.has_typed_numbers()) {
    const bool stays_float = std::is_same_v<Number, float> && offset == 0;
    const std::vector<double> numbers = typed_numbers(field, stays_float ? FloatDigits::stored : FloatDigits::written);
    return narrowed<Number>(field, offset, [&](std::size_t row) { return numbers[row]; });
  }
  // With no known decimal mark only whole numbers are plain, and no number holds a line break.
  const char point = !field.format.decimal ? '\n' : *field.format.decimal == Decimal::point ? '.' : ',';
  const bool own_missing = !field.format.missing.empty();
  const std::string_view around = field.records() != nullptr ? field.records()->text() : std::string_view();
  const char* first_readable_end = around.data() + std::min(around.size(), kShortDecimalBytes);
  return narrowed<Number>(field, offset, [&](std::size_t row) {
    const std::string_view cell = field[row];
    double value = 0;
    const bool plain = (!around.empty() && cell.end() > first_readable_end && read_short_decimal(cell, point, value)) ||
                       read_plain_number(cell, point, value);
    if (!plain || (own_missing && is_missing(cell, field.format))) [[unlikely]]
      value = decode_unusual_number(field, row);
    return value;
  });
}
template std::vector<float> decode_numbers(const Field&, double);
template std::vector<double> decode_numbers(const Field&, double);

std::vector<std::optional<DateTime>> decode_moments(const Field& field) {
  if (field.has_typed_moments()) return field.arrow()->moments();
  std::vector<std::optional<DateTime>> moments(field.size());
  for (std::size_t row = 0; row < moments.size(); ++row) moments[row] = decode_moment(field, row);
  return moments;
}

std::vector<DateTime> decode_dates(const Field& field) {
  constexpr std::int64_t kYear1900 = -2'208'988'800, kYear2200 = 7'258'118'400;
  std::vector<DateTime> dates(field.size());
  // Typed times of day go the way of text, which refuses them.
  const bool typed = field.has_typed_moments() && field.text(0).find(':') >= 3;
  const auto moments = typed ? decode_moments(field) : std::vector<std::optional<DateTime>>();
  for (std::size_t row = 0; row < dates.size(); ++row) {
    if (typed && moments[row]) {
      dates[row] = *moments[row];
    } else {
      dates[row] = row > 0 && field[row] == field[row - 1] ? dates[row - 1] : decode_date(field, row);
    }
    if (dates[row].local < kYear1900 || dates[row].local >= kYear2200)
      field.reject(row, "is not in the years 1900 to 2199");
  }
  return dates;
}

std::vector<std::int64_t> decode_times(const Field& field) {
  std::vector<std::int64_t> times(field.size());
  const bool counts = !times.empty() && read_number(field.text(0)).any();
  const auto numbers = counts ? decode_numbers<double>(field) : std::vector<double>();
  const auto moments = field.has_typed_moments() ? decode_moments(field) : std::vector<std::optional<DateTime>>();
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (counts && std::abs(numbers[row]) < 0x1p63) {
      times[row] = static_cast<std::int64_t>(std::floor(numbers[row]));
    } else if (const auto moment = moments.empty() ? decode_moment(field, row) : moments[row]) {
      times[row] = moment->utc();
    } else {
      field.reject(row, "is missing, and each row needs its time: fill it in or remove the row");
    }
  }
  return times;
}

std::vector<std::uint64_t> decode_identifiers(const Field& field) {
  std::vector<std::uint64_t> hashes(field.size());
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    if (is_missing(field[row], field.format)) {
      field.reject(row, "is missing, and each row needs this identifier: fill it in or remove the row");
    }
    hashes[row] = hash_cell(without_zero_fraction(field[row]));
  }
  return hashes;
}

TextColumn decode_texts(const Field& field) {
  const auto keys = field.arrow() != nullptr ? field.arrow()->keys() : std::vector<ArrowColumn::Key>();
  if (!keys.empty()) return code_by(field, [&](std::size_t row) { return keys[row]; });
  return code_by(field, [&](std::size_t row) { return field[row]; });
}

}  // namespace hanse
