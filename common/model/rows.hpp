// A view of rows stored by column, which is what a model scores.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace hanse {

struct Rows {
  std::span<const std::vector<float>> inputs;  // One column for each of Schema::inputs().
  std::size_t first = 0;
  std::size_t count = 0;

  const float* column(std::size_t input) const { return inputs[input].data() + first; }
  Rows slice(std::size_t offset, std::size_t size) const { return {inputs, first + offset, size}; }
};

}  // namespace hanse
