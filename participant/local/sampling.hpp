// The ways in which a bank alone thins or rebalances its rows. None of them is private.
#pragma once

#include "participant/local/design.hpp"

namespace hanse {

/// Exactly this many genuine rows and frauds, without replacement, each weighted to stand for its class.
std::vector<Pick> pick_by_class(const Examples& examples, std::array<double, 2> wanted, std::uint64_t key);

struct TwoStep {
  std::size_t rows = 0;  // Of the second sample. The pilot has a fifth as many.
  bool mmse = false;     // Otherwise mVc.
};

/// Wang, Zhu and Ma (2018): a balanced pilot, then rows drawn with replacement in proportion to |y − p|·‖x‖ under the
/// pilot's fit, or to |y − p|·‖M⁻¹x‖. Both samples come back, weighted by the inverse of their chances.
std::vector<Pick> pick_optimally(const Examples& examples, const Basis& basis, const TwoStep& options,
                                 std::uint64_t key);

/// SMOTE (Chawla et al. 2002): the labelled rows, then `count` new ones of the rarer class, each on the line from a row
/// to one of its five nearest neighbours. Categories and missing values come from the nearer end.
Subsample with_synthetic_rows(const Examples& examples, std::span<const Input> inputs, std::size_t count,
                              std::uint64_t key);

}  // namespace hanse
