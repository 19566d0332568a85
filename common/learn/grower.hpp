// Grows one tree, a level at a time, from histograms. It never sees a row, so they may be exact or noised.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "common/model/trees.hpp"

namespace hanse {

/// Sums over some rows. For boosting, of y − p and p(1 − p). For a forest, of y and of 1, which gives Gini's splits.
struct alignas(16) Bin {
  double gradient = 0;
  double weight = 0;

  Bin& operator+=(const Bin& more) { return *this = {gradient + more.gradient, weight + more.weight}; }
  Bin operator-(const Bin& part) const { return {gradient - part.gradient, weight - part.weight}; }
};

/// One leaf's rows along one column. Bin k ends before edge k, and a last one holds the missing values.
struct ColumnHistogram {
  std::uint32_t leaf = 0;
  std::uint32_t column = 0;
  std::span<const float> edges;
  std::span<const Bin> bins;  // Two more than the edges.
  std::optional<Bin> total;   // Of the leaf, where noise makes it differ from what its parent's histogram said.
};

class HistogramSource {
 public:
  using Visit = std::function<void(const ColumnHistogram&)>;

  virtual ~HistogramSource() = default;
  /// Visits the columns that each of these leaves may split on. The leaves ascend, and are all on the last level.
  virtual void survey(const Tree& tree, std::span<const std::uint32_t> leaves, const Visit& visit) = 0;
};

struct Growth {
  int depth = 1;
  double ridge = 1;         // Added to a leaf's weight.
  double least_weight = 1;  // Of a leaf.
  double most_value = 5;    // Of a leaf, before the rate.
  double rate = 1;
  bool shares = false;  // The gradients count frauds, so a leaf of one class is finished.
};

/// What the best split of a histogram with a total would gain.
double best_gain(const ColumnHistogram& histogram, const Growth& growth);

/// A leaf's value is rate · gradient / (weight + ridge). `total` is the sum over all rows.
Tree grow(HistogramSource& source, const Bin& total, const Growth& growth);

}  // namespace hanse
