// Leaves out recent rows, whose labels have not matured.
#pragma once

#include <cstdint>
#include <optional>

#include "participant/data/table.hpp"

namespace hanse {

class Settings;

struct CutOff {
  std::optional<std::int64_t> until;           // The last second that is kept, since 1970.
  std::optional<std::uint32_t> maturity_days;  // Younger rows are left out.
};

/// Reads the keys `until` (a date, which is kept whole, or a time) and `maturity_days`.
CutOff read_cut_off(const Settings& table);

/// `now` is in seconds since 1970. Fails where a cut-off is set and the rows have no times.
Table mature_rows(Table table, const CutOff& cut_off, std::int64_t now);

}  // namespace hanse
