#include "common/learn/grower.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace hanse {
namespace {

constexpr double kRounding = 1e-7;  // More than the rounding that subtracting histograms leaves behind.

struct Split {
  double merit = 0;  // Σ gradient² / (weight + ridge) over both sides.
  Node node;
  Bin left;
};

struct Leaf {
  Bin total;
  Split best;
};

Leaf leaf_of(const Bin& total, const Growth& growth) {
  return {total, {.merit = total.gradient * total.gradient / (total.weight + growth.ridge) + kRounding}};
}

// Of the cuts that divide the rows alike, the middle one leaves the most room for rows not yet seen.
float cut_after(const ColumnHistogram& histogram, std::size_t bin) {
  if (bin == histogram.edges.size()) return std::numeric_limits<float>::max();
  std::size_t last = bin;
  while (last + 1 < histogram.edges.size() && histogram.bins[last + 1].weight == 0) ++last;
  return histogram.edges[(bin + last) / 2];
}

/// Tries each cut with the missing values on one side.
void scan(Leaf& leaf, const ColumnHistogram& histogram, bool missing_right, const Growth& growth) {
  const Bin missing = histogram.bins.back();
  const std::size_t cuts = histogram.edges.size() + (missing_right ? 1 : 0);
  const double least = growth.least_weight - kRounding;
  Bin left = missing_right ? Bin{} : missing;
  for (std::size_t bin = 0; bin < cuts; ++bin) {
    if (histogram.bins[bin].weight == 0) continue;
    left += histogram.bins[bin];
    const Bin right = leaf.total - left;
    if (right.weight < least) break;
    const double left_weight = left.weight + growth.ridge;
    const double right_weight = right.weight + growth.ridge;
    const double scaled = left.gradient * left.gradient * right_weight + right.gradient * right.gradient * left_weight;
    if (scaled <= leaf.best.merit * left_weight * right_weight || left.weight < least) continue;
    const bool goes_right = missing.weight > kRounding ? missing_right : right.weight > left.weight;
    leaf.best = {
        scaled / (left_weight * right_weight), {1, histogram.column, cut_after(histogram, bin), goes_right}, left};
  }
}

void consider(Leaf& leaf, const ColumnHistogram& histogram, const Growth& growth) {
  if (histogram.total && leaf.best.node.is_leaf()) leaf = leaf_of(*histogram.total, growth);
  scan(leaf, histogram, false, growth);
  if (histogram.bins.back().weight > kRounding) scan(leaf, histogram, true, growth);
}

bool can_split(const Bin& total, const Growth& growth) {
  const bool pure = growth.shares && std::min(total.gradient, total.weight - total.gradient) < kRounding;
  return !pure && total.weight >= 2 * growth.least_weight - kRounding;
}

}  // namespace

double best_gain(const ColumnHistogram& histogram, const Growth& growth) {
  Leaf leaf;
  consider(leaf, histogram, growth);
  return leaf.best.merit - leaf_of(leaf.total, growth).best.merit;
}

Tree grow(HistogramSource& source, const Bin& total, const Growth& growth) {
  Tree tree;
  std::vector<Leaf> leaves;
  std::vector<std::uint32_t> open;
  const auto add_leaf = [&](const Bin& sum) {
    if (can_split(sum, growth)) open.push_back(tree.size());
    const double value = sum.gradient / std::max(sum.weight + growth.ridge, kRounding);
    tree.push_back(
        {.value = static_cast<float>(growth.rate * std::clamp(value, -growth.most_value, growth.most_value))});
    leaves.push_back(leaf_of(sum, growth));
  };
  add_leaf(total);
  for (int depth = 0; depth < growth.depth && !open.empty(); ++depth) {
    const std::vector<std::uint32_t> level = std::exchange(open, {});
    source.survey(tree, level,
                  [&](const ColumnHistogram& histogram) { consider(leaves[histogram.leaf], histogram, growth); });
    for (const std::uint32_t index : level) {
      const Leaf leaf = leaves[index];
      if (leaf.best.node.is_leaf()) continue;
      tree[index] = leaf.best.node;
      tree[index].left = tree.size();
      add_leaf(leaf.best.left);
      add_leaf(leaf.total - leaf.best.left);
    }
  }
  return tree;
}

}  // namespace hanse
