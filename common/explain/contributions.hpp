// Splits each row's log-odds into a base and a contribution from each input, against a reference row.
#pragma once

#include <map>

#include "common/explain/reference.hpp"

namespace hanse {

/// Stands in place of an input for what no input accounts for: the fall of a row that a cascade drops early.
inline constexpr std::uint32_t kDroppedEarly = UINT32_MAX;

/// For each row, log_odds = base + the sum of its contributions.
struct Contributions {
  float base = 0;  // The reference row's log-odds.
  std::vector<float> log_odds;
  std::map<std::uint32_t, std::vector<float>>
      by_input;  // One value a row. An input that is absent contributes nothing.
};

/// It uses one thread, and memory for rows × inputs, so callers divide large tables.
Contributions explain(const Scorer& scorer, const Columns& reference, const Rows& rows);

struct Reason {
  std::uint32_t input = 0;
  float contribution = 0;  // Zero where the row has no further reason.
};

/// For each row in turn, the `count` inputs that raise its log-odds most, the strongest first.
std::vector<Reason> top_reasons(const Contributions& contributions, std::size_t count);

}  // namespace hanse
