// What boosting does to every row, in vector instructions: small trees, and scores kept in a byte.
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

/// The nearest whole number of steps, from −127 to 127.
void to_steps(std::span<const float> numbers, float step, std::int8_t* steps);
void from_steps(const std::int8_t* steps, float step, std::span<float> numbers);

}  // namespace hanse::simd
