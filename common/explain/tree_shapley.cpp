// A leaf is reached by the coalitions that hold some `a` columns and lack some `b` others. Each of the first gains its
// value times (a − 1)! b! / (a + b)!, and each of the second loses its value times a! (b − 1)! / (a + b)!.
#include "common/explain/tree_shapley.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/base/error.hpp"

namespace hanse {
namespace {

constexpr std::size_t kDeepest = 100;

/// At [a][b], (a − 1)! b! / (a + b)!, or zero where a is.
const auto kWeights = [] {
  std::array<std::array<float, kDeepest + 1>, kDeepest + 1> weights{};
  for (std::size_t a = 1; a <= kDeepest; ++a) {
    double weight = 1 / static_cast<double>(a);
    for (std::size_t b = 0; b <= kDeepest; ++b) {
      weights[a][b] = static_cast<float>(weight);
      weight *= static_cast<double>(b + 1) / static_cast<double>(a + b + 1);
    }
  }
  return weights;
}();

std::uint32_t child(const Node& node, float x) {
  return node.left + ((x >= node.value) | (std::isnan(x) & node.missing_right));
}

// Scoring allows both, but here a deep path would overflow the stack and shared nodes would take exponential time.
void require_plain(const Tree& tree) {
  std::vector<std::size_t> depths(tree.size());
  for (std::size_t k = 0; k < tree.size(); ++k) {
    const std::uint32_t left = tree[k].left;
    if (tree[k].is_leaf()) continue;
    if (depths[left] > 0 || depths[left + 1] > 0) fail("cannot explain a tree whose branches share a node");
    if (depths[k] == kDeepest) fail("cannot explain a tree of more than {} levels", kDeepest);
    depths[left] = depths[left + 1] = depths[k] + 1;
  }
}

/// Takes a set of rows down a tree together, so that choosing a path costs no mispredicted branch for each row.
class Descent {
 public:
  Descent(std::span<const float> reference, std::span<const float* const> columns, std::size_t rows,
          std::vector<std::vector<float>>& values)
      : reference_(reference), columns_(columns), values_(values), all_(rows), scratch_(rows) {
    for (std::uint32_t row = 0; row < rows; ++row) all_[row] = row;
  }

  void add(const Tree& tree) { visit(tree, 0, all_); }

 private:
  using Set = std::span<std::uint32_t>;

  /// Moves the rows that go to `target` to the front, and returns their number.
  std::size_t partition(const Node& node, std::uint32_t target, Set rows) {
    const float* const numbers = columns_[node.column];
    const Node fork = node;
    std::uint32_t* const others = scratch_.data();
    std::size_t count = 0;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const std::uint32_t row = rows[k];
      rows[count] = others[k - count] = row;
      count += child(fork, numbers[row]) == target ? 1 : 0;
    }
    std::copy_n(others, rows.size() - count, rows.data() + count);
    return count;
  }

  void pay(const std::vector<std::uint32_t>& columns, float amount, Set rows) {
    for (const std::uint32_t column : columns) {
      float* const values = values_[column].data();
      for (const std::uint32_t row : rows) values[row] += amount;
    }
  }

  void visit_with(std::vector<std::uint32_t>& side, const Tree& tree, const Node& from, std::uint32_t place, Set rows) {
    side.push_back(from.column);
    visit(tree, place, rows);
    side.pop_back();
  }

  void visit(const Tree& tree, std::uint32_t place, Set rows) {
    if (rows.empty()) return;
    const Node& node = tree[place];
    if (node.is_leaf()) {
      pay(held_, node.value * kWeights[held_.size()][lacked_.size()], rows);
      pay(lacked_, -node.value * kWeights[lacked_.size()][held_.size()], rows);
      return;
    }
    const std::uint32_t usual = child(node, reference_[node.column]);
    const std::uint32_t other = 2 * node.left + 1 - usual;
    if (std::ranges::contains(lacked_, node.column)) return visit(tree, usual, rows);
    const std::size_t alike = partition(node, usual, rows);
    visit(tree, usual, rows.first(alike));
    const Set apart = rows.subspan(alike);
    if (std::ranges::contains(held_, node.column)) return visit(tree, other, apart);
    visit_with(held_, tree, node, other, apart);
    visit_with(lacked_, tree, node, usual, apart);
  }

  std::span<const float> reference_;
  std::span<const float* const> columns_;
  std::vector<std::vector<float>>& values_;
  std::vector<std::uint32_t> all_, scratch_;
  std::vector<std::uint32_t> held_, lacked_;  // The columns that are the row's on this path, and the reference's.
};

}  // namespace

TreeShapley tree_shapley(std::span<const Tree> trees, std::span<const float> reference,
                         std::span<const float* const> columns, std::size_t rows) {
  TreeShapley shapley{.by_column = std::vector(columns.size(), std::vector<float>(rows))};
  Descent descent(reference, columns, rows, shapley.by_column);
  for (const Tree& tree : trees) {
    require_plain(tree);
    const Node* node = tree.data();
    while (!node->is_leaf()) node = &tree[child(*node, reference[node->column])];
    shapley.base += node->value;
    descent.add(tree);
  }
  return shapley;
}

}  // namespace hanse
