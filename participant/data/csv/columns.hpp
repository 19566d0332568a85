// Decodes one field of a stretch of rows. Each function rejects the first cell that does not fit.
#pragma once

#include <vector>

#include "participant/data/csv/cells.hpp"
#include "participant/data/csv/records.hpp"
#include "participant/data/reader.hpp"

namespace hanse {

struct CsvField {
  const Records& records;
  std::size_t index;
  const CsvFormat& format;

  std::size_t size() const { return records.size(); }
  std::string_view operator[](std::size_t row) const { return records.cell(row, index); }
  [[noreturn]] void reject(std::size_t row, std::string_view problem) const { records.reject(row, index, problem); }
};

/// NaN where missing. For float and double.
template <class Number>
std::vector<Number> decode_numbers(const CsvField& field, double offset = 0);

std::vector<std::optional<Moment>> decode_moments(const CsvField& field);

/// For a column that must hold dates, so that digits such as 240131 are one too. None may be missing.
std::vector<Moment> decode_dates(const CsvField& field);

/// Moments as seconds since 1970 in UTC, or numbers rounded down. None may be missing.
std::vector<std::int64_t> decode_times(const CsvField& field);

/// None may be missing.
std::vector<std::uint64_t> decode_identifiers(const CsvField& field);

/// Each spelling is a level of its own.
TextColumn decode_texts(const CsvField& field);

}  // namespace hanse
