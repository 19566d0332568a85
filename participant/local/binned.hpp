// Exact histograms for the tree grower, from rows whose values are each one byte.
#pragma once

#include <map>
#include <vector>

#include "common/learn/grower.hpp"

namespace hanse {

class BinnedRows {
 public:
  /// Columns of one length. The edges are their quantiles.
  explicit BinnedRows(std::span<const std::vector<float>> columns);

  std::size_t columns() const { return edges_.size(); }
  std::span<const float> edges(std::size_t column) const { return edges_[column]; }
  const std::uint8_t* bins(std::size_t column) const { return bins_[column].data(); }

 private:
  std::vector<std::vector<float>> edges_;
  std::vector<std::vector<std::uint8_t>> bins_;
};

/// What one row adds to a histogram.
struct RowSums {
  std::uint32_t row = 0;
  float gradient = 0;
  float weight = 0;
};

/// It serves one tree.
class RowHistograms : public HistogramSource {
 public:
  /// Each leaf may split on `tries` columns, drawn afresh with the key.
  RowHistograms(const BinnedRows& binned, std::vector<RowSums> rows, std::size_t tries, std::uint64_t key);

  Bin total() const;
  void survey(const Tree& tree, std::span<const std::uint32_t> leaves, const Visit& visit) override;

 private:
  void divide(const Tree& tree);
  void fill(std::uint32_t leaf, std::span<const std::uint32_t> columns, std::vector<Bin>& bins) const;
  void survey_by_difference(const Tree& tree, std::span<const std::uint32_t> leaves, const Visit& visit);
  void show(std::uint32_t leaf, std::span<const std::uint32_t> columns, std::span<const Bin> bins,
            const Visit& visit) const;

  const BinnedRows* binned_;
  std::vector<RowSums> rows_;  // Each node's are adjacent.
  std::vector<RowSums> spare_;
  std::vector<std::span<RowSums>> rows_of_;  // For each node.
  std::vector<std::uint32_t> columns_;
  std::size_t tries_;
  std::uint64_t key_;
  std::vector<std::uint32_t> level_;                // The leaves of the last survey.
  std::map<std::uint32_t, std::vector<Bin>> kept_;  // Their histograms, where every column is tried.
};

}  // namespace hanse
