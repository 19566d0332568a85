// Decodes one field of a stretch of rows. Each function rejects the first cell that does not fit.
#pragma once

#include <vector>

#include "participant/data/csv/cells.hpp"
#include "participant/data/field.hpp"
#include "participant/data/reader.hpp"

namespace hanse {

/// For a field that has_typed_numbers(). NaN where missing, and still infinite where it was.
std::vector<double> typed_numbers(const Field& field, FloatDigits floats);

/// NaN where missing. For float and double.
template <class Number>
std::vector<Number> decode_numbers(const Field& field, double offset = 0);

std::vector<std::optional<DateTime>> decode_moments(const Field& field);

/// For a column that must hold dates, so that digits such as 240131 are one too. None may be missing.
std::vector<DateTime> decode_dates(const Field& field);

/// Moments as seconds since 1970 in UTC, or numbers rounded down. None may be missing.
std::vector<std::int64_t> decode_times(const Field& field);

/// None may be missing.
std::vector<std::uint64_t> decode_identifiers(const Field& field);

/// Each spelling is a level of its own.
TextColumn decode_texts(const Field& field);

}  // namespace hanse
