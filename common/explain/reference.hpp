// The reference row: an ordinary row, found from the model alone, against which other rows are explained.
#pragma once

#include "common/explain/landmarks.hpp"

namespace hanse {

/// Columns of one value each, which is never a missing number.
Columns reference_row(const Model& model);

/// Inputs' values as a reader knows them: a level, "missing", or a number with its column's offset added back.
class ValueTexts {
 public:
  explicit ValueTexts(const Schema& schema) : inputs_(schema.inputs()), offsets_(input_offsets(schema)) {}

  const std::vector<Input>& inputs() const { return inputs_; }
  double number(std::size_t input, float value) const;
  std::string text(std::size_t input, float value) const;

 private:
  std::vector<Input> inputs_;
  std::vector<double> offsets_;
};

}  // namespace hanse
