// Exact Shapley values of trees' columns, where a column that is left out takes a reference row's value.
#pragma once

#include "common/model/trees.hpp"

namespace hanse {

struct TreeShapley {
  float base = 0;                             // The sum of the reference row's leaves.
  std::vector<std::vector<float>> by_column;  // One value a row.
};

TreeShapley tree_shapley(std::span<const Tree> trees, std::span<const float> reference,
                         std::span<const float* const> columns, std::size_t rows);

}  // namespace hanse
