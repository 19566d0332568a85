// The rows that a query's selection keeps, with their weights and vectors.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/protocol/query.hpp"
#include "common/simd/kernels.hpp"
#include "participant/data/silo.hpp"

namespace hanse {

/// Adjacent rows of one fold that hold whole units.
struct Stretch {
  const FoldRows* fold = nullptr;
  std::size_t first = 0;
  std::size_t count = 0;
  std::int8_t* rough = nullptr;  // If the pilot's scores are worth remembering, its part of the fold's ScoreMemo.
};

/// The first row at or after `row` that begins a unit.
std::size_t unit_boundary(const Table& table, std::size_t row);

/// A few hundred kept rows that hold whole units. It reuses its memory, so keep one for each thread.
class Sample {
 public:
  using Weights = std::array<float, 4>;  // Of a genuine row and a fraud, and then of each as a pseudo-label.
  static Weights weights_of(const Selection& selection);

  /// Calls `visit` with each part of the stretch's kept rows in turn. Optimal subsampling needs the `pilot`.
  void draw(const Stretch& stretch, const Selection& selection, const Scorer* pilot, std::uint64_t coin_key,
            const std::function<void()>& visit);

  std::size_t size() const { return positions_.size(); }
  int label(std::size_t i) const { return static_cast<int>(labels_[positions_[i]]); }
  /// Its place among the Weights.
  int standing(std::size_t i) const {
    return label(i) + (table_->labels[first_ + positions_[i]] == Label::unlabelled ? 2 : 0);
  }
  float coin(std::size_t i) const { return coins_[i]; }
  std::size_t inputs() const { return inputs_.size(); }
  bool has_groups() const { return !table_->customers.empty(); }
  /// One past the last row of the unit that holds row i.
  std::size_t unit_end(std::size_t i) const;

  std::span<const float> column(std::uint32_t input);
  /// Every column.
  Rows rows();
  /// Under the pilot that draw() was given.
  std::span<const float> log_odds();
  simd::Vectors vectors(const Design& design);

  /// The norms of the last vectors().
  std::span<const float> l1() const { return l1_; }
  std::span<const float> l2_squared() const { return l2_squared_; }
  /// For each of the last vectors(), min(‖x‖, cap) / tau. Times a residual, it is the row's chance to stay.
  std::span<const float> gains(const Importance& importance, const simd::Vectors& vectors);

 private:
  std::uint64_t customer(std::size_t i) const { return table_->customers[first_ + positions_[i]]; }
  /// The stretch's labels after pseudo-labelling, with none for a row that a sieve drops.
  const Label* relabel(const Selection& selection, const Rows& rows);

  /// Fills all_log_odds_ to within half of ScoreMemo::kStep.
  void recall(const Stretch& stretch);

  const Label* labels_ = nullptr;  // Of the stretch.
  std::vector<Label> relabelled_;
  const Table* table_ = nullptr;
  const Scorer* pilot_ = nullptr;
  std::size_t first_ = 0;
  bool scored_ = false;                       // Whether all_log_odds_ holds the stretch's.
  std::span<const std::uint32_t> positions_;  // Within the stretch.
  std::span<const float> coins_;

  std::vector<std::uint32_t> all_positions_;
  std::vector<float> all_coins_, all_log_odds_;
  std::vector<std::vector<float>> inputs_;  // Empty until column() gathers one.
  std::vector<float> log_odds_, features_, transformed_, measured_, l1_, l2_squared_, gains_, unused_;
};

}  // namespace hanse
