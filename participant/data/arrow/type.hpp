// How an Arrow column stores its values, from the format string of the C data interface.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "participant/data/csv/cells.hpp"

struct ArrowSchema;

namespace hanse {

enum class ArrowKind : std::uint8_t {
  null,
  boolean,
  text,
  text_view,
  signed_integer,
  unsigned_integer,
  floating,
  decimal,
  date,
  time_of_day,
  timestamp
};

struct ArrowType {
  ArrowKind kind = ArrowKind::null;
  int bytes = 0;                // Of a value, or of a text's offset.
  int scale = 0;                // A decimal's digits after the point.
  std::int64_t per_second = 0;  // Zero for a date that counts days.
  std::string zone;             // Empty for a timestamp that is already on the local clock.
  int index_bytes = 0;          // Zero without a dictionary.
  std::string problem;          // Why it cannot be read, which matters only if the column is used.
};

ArrowType arrow_type(const ArrowSchema& column);

/// Moves moments in UTC onto the clock of a zone, such as Europe/Berlin or +01:00. False for an unknown zone.
bool move_to_zone(const std::string& zone, std::span<std::optional<DateTime>> moments);

}  // namespace hanse
