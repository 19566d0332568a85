#include "participant/local/binned.hpp"

#include <hwy/contrib/sort/vqsort.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "common/simd/kernels.hpp"
#include "participant/local/examples.hpp"

namespace hanse {
namespace {

constexpr std::size_t kBins = 256;
constexpr std::size_t kStride = kBins + 20;  // A power of two would put every column's first bins in one cache set.
constexpr std::size_t kSortedRows = 8192;
constexpr std::size_t kTogether = 8;  // Columns whose histograms one pass over the rows fills.
constexpr std::size_t kLeastParallel = 30'000;

// An edge lies halfway between two values, so a common value has a bin to itself.
std::vector<float> quantile_edges(std::span<const float> column) {
  std::vector<float> values;
  for (std::size_t row = 0; row < column.size(); row += column.size() / kSortedRows + 1) {
    if (!std::isnan(column[row])) values.push_back(column[row]);
  }
  hwy::Sorter()(values.data(), values.size(), hwy::SortAscending());
  std::vector<float> edges;
  for (std::size_t k = 1, last = 0; k < values.size() && edges.size() < kBins - 2; ++k) {
    if (values[k] == values[k - 1]) continue;
    const std::size_t width = (values.size() - last) / (kBins - 1 - edges.size());
    if (k - last < width && values[std::min(k + width, values.size() - 1)] != values[k]) continue;
    const float middle = std::midpoint(values[k - 1], values[k]);
    edges.push_back(middle > values[k - 1] ? middle : values[k]);
    last = k;
  }
  return edges;
}

template <std::size_t kColumns>
void add_rows(std::span<const RowSums> rows, const BinnedRows& binned, const std::uint32_t* columns, Bin* bins) {
  std::array<const std::uint8_t*, kColumns> bytes;
  for (std::size_t k = 0; k < kColumns; ++k) bytes[k] = binned.bins(columns[k]);
  for (const auto [row, gradient, weight] : rows) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kColumns; ++k) bins[k * kStride + bytes[k][row]] += {gradient, weight};
  }
}

}  // namespace

BinnedRows::BinnedRows(std::span<const std::vector<float>> columns) : edges_(columns.size()), bins_(columns.size()) {
  tbb::parallel_for(std::size_t{0}, columns.size(), [&](std::size_t column) {
    edges_[column] = quantile_edges(columns[column]);
    std::vector<std::int32_t> cells(columns[column].size());
    simd::find_cells(edges_[column], columns[column], cells.data());
    bins_[column].assign(cells.begin(), cells.end());
  });
}

RowHistograms::RowHistograms(const BinnedRows& binned, std::vector<RowSums> rows, std::size_t tries, std::uint64_t key)
    : binned_(&binned), rows_(std::move(rows)), spare_(rows_.size()), rows_of_{rows_}, tries_(tries), key_(key) {
  for (std::uint32_t column = 0; column < binned.columns(); ++column) columns_.push_back(column);
}

Bin RowHistograms::total() const {
  double gradient = 0;
  double weight = 0;
  for (const RowSums& row : rows_) {
    gradient += row.gradient;
    weight += row.weight;
  }
  return {gradient, weight};
}

// Each row is written to both sides and counted on one, which needs no branch and keeps the rows in order.
void RowHistograms::divide(const Tree& tree) {
  rows_of_.resize(tree.size());
  for (const std::uint32_t parent : level_) {
    const Node& node = tree[parent];
    if (node.is_leaf()) continue;
    const std::span edges = binned_->edges(node.column);
    std::array<std::uint8_t, kBins> goes_right{};
    const auto first_right = std::ranges::lower_bound(edges, node.value) - edges.begin() + 1;
    std::fill(goes_right.begin() + first_right, goes_right.end(), 1);
    goes_right[edges.size() + 1] = node.missing_right ? 1 : 0;
    const std::uint8_t* bins = binned_->bins(node.column);
    const std::span rows = rows_of_[parent];
    RowSums* left = rows.data();
    RowSums* right = spare_.data();
    for (const RowSums row : rows) {
      const int side = goes_right[bins[row.row]];
      *left = *right = row;
      left += 1 - side;
      right += side;
    }
    rows_of_[node.left] = {rows.data(), left};
    rows_of_[node.left + 1] = {left, std::copy(spare_.data(), right, left)};
  }
}

void RowHistograms::fill(std::uint32_t leaf, std::span<const std::uint32_t> columns, std::vector<Bin>& bins) const {
  static constexpr std::array kPasses{add_rows<1>, add_rows<2>, add_rows<3>, add_rows<4>,
                                      add_rows<5>, add_rows<6>, add_rows<7>, add_rows<kTogether>};
  bins.assign(columns.size() * kStride, {});
  const auto pass = [&](std::size_t first) {
    kPasses[std::min(kTogether, columns.size() - first) - 1](rows_of_[leaf], *binned_, &columns[first],
                                                             &bins[first * kStride]);
  };
  if (columns.size() == columns_.size() && rows_of_[leaf].size() * columns.size() > kLeastParallel) {
    return tbb::parallel_for(std::size_t{0}, columns.size(), kTogether, pass);
  }
  for (std::size_t first = 0; first < columns.size(); first += kTogether) pass(first);
}

void RowHistograms::show(std::uint32_t leaf, std::span<const std::uint32_t> columns, std::span<const Bin> bins,
                         const Visit& visit) const {
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const std::span edges = binned_->edges(columns[k]);
    visit({leaf, columns[k], edges, bins.subspan(k * kStride, edges.size() + 2)});
  }
}

// The larger child's histograms are its parent's less its sibling's.
void RowHistograms::survey_by_difference(const Tree& tree, std::span<const std::uint32_t> leaves, const Visit& visit) {
  std::map<std::uint32_t, std::vector<Bin>> next;
  if (level_.empty()) fill(0, columns_, next[0]);
  for (const std::uint32_t parent : level_) {
    if (tree[parent].is_leaf()) continue;
    std::uint32_t small = tree[parent].left;
    std::uint32_t large = small + 1;
    if (rows_of_[small].size() > rows_of_[large].size()) std::swap(small, large);
    fill(small, columns_, next[small]);
    std::vector<Bin>& rest = next[large] = std::move(kept_[parent]);
    std::ranges::transform(rest, next[small], rest.begin(), std::minus());
  }
  kept_ = std::move(next);
  for (const std::uint32_t leaf : leaves) show(leaf, columns_, kept_[leaf], visit);
}

void RowHistograms::survey(const Tree& tree, std::span<const std::uint32_t> leaves, const Visit& visit) {
  divide(tree);
  if (tries_ >= columns_.size()) {
    survey_by_difference(tree, leaves, visit);
  } else {
    std::vector<Bin> bins;
    for (const std::uint32_t leaf : leaves) {
      for (std::size_t k = 0; k < tries_; ++k) {
        const double lot = coin(key_, leaf * tries_ + k);
        std::swap(columns_[k], columns_[k + static_cast<std::size_t>(lot * static_cast<double>(columns_.size() - k))]);
      }
      fill(leaf, std::span(columns_).first(tries_), bins);
      show(leaf, std::span(columns_).first(tries_), bins, visit);
    }
  }
  level_.assign(leaves.begin(), leaves.end());
}

}  // namespace hanse
