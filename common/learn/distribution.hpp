// What noised histograms have shown of one number: first its orders of magnitude, then a closer look at full cells.
#pragma once

#include <span>
#include <vector>

#include "common/learn/scaling.hpp"

namespace hanse {

class Distribution {
 public:
  /// The edges of the next histogram, or none where another would add little.
  std::vector<float> edges_to_ask() const;
  /// Takes that histogram's counts, which are one more than its edges.
  void update(std::span<const float> edges, std::span<const double> counts, double deviation);
  Ruler ruler() const;

 private:
  struct Cell {
    double low = 0;
    double high = 0;
    double share = 0;
  };

  /// The cell that holds this quantile of the values other than zero, and the quantile's place in it.
  std::pair<const Cell*, double> quantile(double share) const;
  int parts_of(const Cell& cell) const;
  double share_below(double value) const;
  double nonzero() const;
  /// The least share at either end that noise is unlikely to have made up.
  double tail() const;
  std::vector<double> quantile_knots() const;

  int rounds_ = 0;
  double noise_ = 0;         // As a share of the rows.
  double zeros_ = 0;         // Likewise.
  std::vector<Cell> cells_;  // Ascending, none empty, and without the zeros.
};

}  // namespace hanse
