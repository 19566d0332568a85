// Sends rows down a small tree in vector instructions.
#pragma once

#include <cstdint>
#include <span>

namespace hanse::simd {

/// A row at node `from` moves to `left`, or to the node after that if its number is at or above the cut.
struct Fork {
  const float* numbers;
  float cut;
  std::uint32_t from;
  std::uint32_t left;
  bool missing_right;
};

/// Starts each row at node 0, applies the forks in order, and adds the value of the node where it ends.
void add_leaves(std::span<const Fork> forks, const float* values, std::span<float> sums);

}  // namespace hanse::simd
