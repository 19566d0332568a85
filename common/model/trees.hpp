// Decision trees over columns of numbers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hanse {

struct Node {
  std::uint32_t left = 0;  // Zero in a leaf. Otherwise a later node, with the right child just after it.
  std::uint32_t column = 0;
  float value = 0;  // A leaf's output, or the cut: a row at or above it goes right.
  bool missing_right = false;

  bool is_leaf() const { return left == 0; }
};

using Tree = std::vector<Node>;  // The root first.

/// Refuses a tree in which a row could leave the nodes or the columns, or never reach a leaf.
void check(const Tree& tree, std::size_t columns);

/// Adds each row's leaf to `sums`.
void add(const Tree& tree, std::span<const float* const> columns, std::span<float> sums);

}  // namespace hanse
