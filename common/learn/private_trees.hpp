// Boosted trees and forests from noised histograms of a released model's errors.
#pragma once

#include "common/learn/plan.hpp"
#include "common/learn/scaling.hpp"

namespace hanse {

/// The share of what is left of the training budget that is better spent on trees than on their start. It may be none.
double share_for_trees(const Inquiry& inquiry, const Counts& counts);

/// Spends the rest of the training budget on trees that correct `start`. Boosted trees each correct
/// the ones before. A forest's trees each correct the start, on columns of their own, and are averaged.
Scorer add_trees(Inquiry& inquiry, ModelKind kind, std::span<const Input> inputs, const Scaling& scaling,
                 Additive start);

}  // namespace hanse
