// The ends of scorers' ranges, which an export must repeat.
#pragma once

#include <cstddef>

namespace hanse {

inline constexpr float kLeastShare = 1e-7F;   // Of a forest's votes, for either class.
inline constexpr float kSurvivorFloor = -30;  // The least log-odds of a row that passes every stage of a cascade.

/// Each earlier stage has a band of log-odds under the floor, for the rows that it drops. This is where it starts.
inline float dropped_band(std::size_t stages_left) { return kSurvivorFloor - 2 * static_cast<float>(stages_left); }

}  // namespace hanse
