#include "common/model/trees.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "common/model/feature.hpp"
#include "common/simd/routing.hpp"

namespace hanse {
namespace {

constexpr std::size_t kWalkedRows = 1024;
constexpr std::size_t kMostSwept = 255;  // Past this many nodes, following each row's own path is quicker.

// Each split in turn moves the rows that are at it, many rows to an instruction.
void sweep(const Tree& tree, std::span<const float* const> columns, std::span<float> sums) {
  std::array<simd::Fork, kMostSwept> forks;
  std::array<float, kMostSwept> values;
  std::size_t count = 0;
  for (std::uint32_t k = 0; k < tree.size(); ++k) {
    const Node& node = tree[k];
    values[k] = node.value;
    if (!node.is_leaf()) forks[count++] = {columns[node.column], node.value, k, node.left, node.missing_right};
  }
  simd::add_leaves(std::span(forks).first(count), values.data(), sums);
}

// All rows take one step before any takes the next, without branches, so their loads overlap.
void walk(const Tree& tree, std::span<const float* const> columns, std::uint32_t first, std::span<float> sums) {
  std::array<std::uint32_t, kWalkedRows> rows;
  std::array<std::uint32_t, kWalkedRows> places{};
  std::iota(rows.begin(), rows.end(), 0);
  for (std::size_t walking = tree[0].is_leaf() ? 0 : sums.size(), still = 0; walking > 0; walking = still) {
    still = 0;
    for (std::size_t k = 0; k < walking; ++k) {
      const std::uint32_t row = rows[k];
      const Node& node = tree[places[row]];
      const float x = columns[node.column][first + row];
      places[row] = node.left + ((x >= node.value) | (std::isnan(x) & node.missing_right));
      rows[still] = row;
      still += tree[places[row]].is_leaf() ? 0 : 1;
    }
  }
  for (std::size_t row = 0; row < sums.size(); ++row) sums[row] += tree[places[row]].value;
}

}  // namespace

void check(const Tree& tree, std::size_t columns) {
  if (tree.empty()) fail("a tree has no nodes");
  for (std::size_t k = 0; k < tree.size(); ++k) {
    const Node& node = tree[k];
    if (node.is_leaf()) {
      check_range({&node.value, 1}, kMostValue, "a leaf's value");
      continue;
    }
    if (node.left <= k || node.left >= tree.size() - 1) {
      fail("node {} of {} has the child {}: both children must be later nodes", k, tree.size(), node.left);
    }
    if (node.column >= columns) fail("a tree reads column {} of {}", node.column, columns);
    check_range({&node.value, 1}, std::numeric_limits<float>::max(), "a tree's cut");
  }
}

void add(const Tree& tree, std::span<const float* const> columns, std::span<float> sums) {
  if (tree.size() <= kMostSwept) return sweep(tree, columns, sums);
  for (std::uint32_t first = 0; first < sums.size(); first += kWalkedRows) {
    walk(tree, columns, first, sums.subspan(first, std::min(kWalkedRows, sums.size() - first)));
  }
}

}  // namespace hanse
