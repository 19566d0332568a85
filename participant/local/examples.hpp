// The rows that a bank's own learners fit, with their labels and weights.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/model/scorer.hpp"
#include "participant/data/table.hpp"

namespace hanse {

/// A view. Rows without a label take no part.
struct Examples {
  std::span<const std::vector<float>> inputs;
  std::span<const Label> labels;
  std::span<const float> weights;  // Empty where all are one.

  static Examples of(const Table& table) { return {table.inputs, table.labels}; }
  std::size_t size() const { return labels.size(); }
  Rows rows() const { return {inputs, 0, size()}; }
  float weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
  /// How many genuine rows and frauds there are, whatever their weights.
  std::array<double, 2> counts() const;
  /// The weight of each class.
  std::array<double, 2> totals() const;
};

/// Some of the rows, copied.
struct Subsample {
  Table table;
  std::vector<float> weights;

  Examples examples() const { return {table.inputs, table.labels, weights}; }
};

/// A row that was drawn, and what its weight is multiplied by.
struct Pick {
  std::uint32_t row = 0;
  float factor = 1;
};

std::vector<Pick> pick_where(std::size_t rows, const auto& wanted) {
  std::vector<Pick> picks;
  for (std::uint32_t row = 0; row < rows; ++row) {
    if (wanted(row)) picks.push_back({row});
  }
  return picks;
}

/// Leaves `room` for more rows.
Subsample take(const Examples& examples, std::span<const Pick> picks, std::size_t room = 0);

/// Uniform on [0, 1), and the same for the same key and row on any number of threads (SplitMix64).
inline float coin(std::uint64_t key, std::uint64_t row) {
  std::uint64_t bits = (key * 0xD1342543DE82EF95 + row) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return static_cast<float>(static_cast<std::int32_t>(bits >> 40)) * 0x1p-24F;
}

/// Adds each row's log-odds to `sums`, on all cores.
void add_scores(const Scorer& scorer, const Rows& rows, std::span<float> sums);
std::vector<float> scores_of(const Scorer& scorer, const Rows& rows);
double log_loss(const Examples& examples, std::span<const float> log_odds);

/// About `rows` of the labelled rows, weighted to stand for them all. A row's chance follows its residual under these
/// log-odds, and each class keeps an even sample too. Where there are few more than `rows`, all stay.
std::vector<Pick> pick_informative(const Examples& examples, std::span<const float> log_odds, double rows,
                                   std::uint64_t key);

}  // namespace hanse
