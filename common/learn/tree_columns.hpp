// What private trees may split on, and where: numbers, rankings of levels, ratios of numbers and the starting score.
#pragma once

#include <span>
#include <vector>

#include "common/learn/scaling.hpp"

namespace hanse {

/// The cuts that one column allows, and where between them the model's errors lie.
class Grid {
 public:
  /// `weights` has one more entry than `cuts`.
  Grid(std::vector<float> cuts, std::vector<double> weights);

  /// Edges for about this many cells of equal error. `phase`, from 0 to 1, moves them, so that each tree meets new
  /// ones.
  std::vector<float> edges(int cells, double phase) const;
  /// Takes the errors that were seen between some of the cuts.
  void update(std::span<const float> edges, std::span<const double> seen);

 private:
  std::vector<float> cuts_;
  std::vector<double> weights_;
};

struct TreeColumn {
  std::uint32_t index = 0;  // Among the inputs and then the parts.
  Grid grid;
};

struct TreeColumns {
  std::vector<Scorer> parts;
  std::vector<TreeColumn> columns;
};

/// The places of the `most` terms that move the log-odds furthest, the strongest first.
std::vector<std::size_t> strongest_terms(const Additive& model, std::size_t most);

/// About `most` columns, from the inputs that matter most to `start`.
TreeColumns choose_columns(std::span<const Input> inputs, const Scaling& scaling, const Additive& start,
                           std::size_t most);

}  // namespace hanse
