// Adds a sample's rows to a query's sums: weigh each row, sum each unit, clip the unit, truncate to the grid.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "participant/queries/sample.hpp"

namespace hanse {

/// The limit on one unit's contribution.
struct Bound {
  double clip = 1;
  double step = 1;
  Mechanism mechanism = Mechanism::laplace;  // Chooses the norm.

  /// The steps that a weight of one is worth, in a unit whose weights add up to `total`. The rounding here is far under
  /// one step, so weights that are then truncated cannot add up to a step too many.
  double steps_per_weight(double total) const { return clip / std::max(total, clip) / step; }
};

/// With a bound, the sums are whole numbers of steps. Without one, they are in real units.
struct Tally {
  std::optional<Bound> bound;
  std::span<double> sums;
};

void tally(const Moments& moments, const Selection& selection, Sample& sample, const Tally& tally);
void tally(const Gradient& gradient, const Selection& selection, Sample& sample, const Tally& tally);
void tally(const Histogram& histogram, const Selection& selection, Sample& sample, const Tally& tally);
/// For a histogram whose axes measure the log. It takes every row.
void tally_log(const Histogram& histogram, const Stretch& stretch, const Tally& tally);

}  // namespace hanse
