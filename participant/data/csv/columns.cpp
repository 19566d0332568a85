#include "participant/data/csv/columns.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <limits>

#include "participant/data/csv/short_decimal.hpp"

namespace hanse {
namespace {

[[gnu::noinline]] double decode_unusual_number(const CsvField& field, std::size_t row) {
  if (is_missing_quantity(field[row], field.format)) return NAN;
  const auto readings = read_number(field[row]);
  if (const auto number = readings.under(field.format.decimal)) return *number;
  if (readings.ambiguous()) field.reject(row, "could have a decimal point or comma: say which with --decimal");
  if (readings.any()) {
    field.reject(row, fmt::format("does not fit the decimal {} of this file: correct it, or see --decimal",
                                  name_of(*field.format.decimal)));
  }
  field.reject(row,
               "is not a finite number: correct it, or name it with --missing. "
               "If the column holds no numbers, see --category and --ignore");
}

std::optional<Moment> decode_moment(const CsvField& field, std::size_t row) {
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

}  // namespace

template <class Number>
[[gnu::flatten]] std::vector<Number> decode_numbers(const CsvField& field, double offset) {
  // With no known decimal mark only whole numbers are plain, and no number holds a line break.
  const char point = !field.format.decimal ? '\n' : *field.format.decimal == Decimal::point ? '.' : ',';
  const char* first_readable_end =
      field.records.text().data() + std::min(field.records.text().size(), kShortDecimalBytes);
  const bool own_missing = !field.format.missing.empty();
  std::vector<Number> numbers(field.size());
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const std::string_view cell = field[row];
    double value = 0;
    const bool plain = (cell.end() > first_readable_end && read_short_decimal(cell, point, value)) ||
                       read_plain_number(cell, point, value);
    if (!plain || (own_missing && is_missing(cell, field.format))) [[unlikely]]
      value = decode_unusual_number(field, row);
    value -= offset;
    if (std::abs(value) > std::numeric_limits<Number>::max()) [[unlikely]] {
      field.reject(row, "is beyond the limit of 3.4e38: correct it, or name it with --missing");
    }
    numbers[row] = static_cast<Number>(value);
  }
  return numbers;
}
template std::vector<float> decode_numbers(const CsvField&, double);
template std::vector<double> decode_numbers(const CsvField&, double);

std::vector<std::optional<Moment>> decode_moments(const CsvField& field) {
  std::vector<std::optional<Moment>> moments(field.size());
  for (std::size_t row = 0; row < moments.size(); ++row) moments[row] = decode_moment(field, row);
  return moments;
}

std::vector<Moment> decode_dates(const CsvField& field) {
  constexpr std::int64_t kYear1900 = -2'208'988'800, kYear2200 = 7'258'118'400;
  std::vector<Moment> dates(field.size());
  for (std::size_t row = 0; row < dates.size(); ++row) {
    const std::string_view cell = field[row];
    if (row > 0 && cell == field[row - 1]) {
      dates[row] = dates[row - 1];
      continue;
    }
    auto date = read_compact_date(without_zero_fraction(cell), field.format.date_order);
    if (!date) date = read_moment(cell, field.format.date_order).under(field.format.date_order);
    if (!date && read_number(cell).any()) {
      field.reject(row, "is not a date such as 240131 or 20240131: correct it, or give its order with --date-order");
    }
    if (!date) date = decode_moment(field, row);
    if (!date) field.reject(row, "is missing, and each row needs its date: fill it in or remove the row");
    if (cell.find(':') < 3) field.reject(row, "is a time of day, and each row needs its date");
    if (date->local < kYear1900 || date->local >= kYear2200) field.reject(row, "is not in the years 1900 to 2199");
    dates[row] = *date;
  }
  return dates;
}

std::vector<std::int64_t> decode_times(const CsvField& field) {
  std::vector<std::int64_t> times(field.size());
  const bool counts = !times.empty() && read_number(field[0]).any();
  const auto numbers = counts ? decode_numbers<double>(field) : std::vector<double>();
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (counts && std::abs(numbers[row]) < 0x1p63) {
      times[row] = static_cast<std::int64_t>(std::floor(numbers[row]));
    } else if (const auto moment = decode_moment(field, row)) {
      times[row] = moment->utc();
    } else {
      field.reject(row, "is missing, and each row needs its time: fill it in or remove the row");
    }
  }
  return times;
}

std::vector<std::uint64_t> decode_identifiers(const CsvField& field) {
  std::vector<std::uint64_t> hashes(field.size());
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    if (is_missing(field[row], field.format)) {
      field.reject(row, "is missing, and each row needs this identifier: fill it in or remove the row");
    }
    hashes[row] = hash_cell(without_zero_fraction(field[row]));
  }
  return hashes;
}

TextColumn decode_texts(const CsvField& field) {
  TextColumn column{.codes = std::vector<std::uint32_t>(field.size())};
  boost::unordered_flat_map<std::string_view, std::uint32_t> codes;
  for (std::size_t row = 0; row < field.size(); ++row) {
    const std::string_view cell = field[row];
    // Labels are nearly always one character, and nearly always that of the row before.
    if (row > 0 && cell.size() == 1 && column.levels[column.codes[row - 1]] == cell) {
      column.codes[row] = column.codes[row - 1];
      continue;
    }
    const auto [entry, added] = codes.try_emplace(cell, column.levels.size());
    if (added) column.levels.emplace_back(cell);
    column.codes[row] = entry->second;
  }
  return column;
}

}  // namespace hanse
