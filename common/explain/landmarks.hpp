// What a model alone tells of its inputs: the values at which it bends or cuts, and rows made up of those.
#pragma once

#include <vector>

#include "common/model/model.hpp"

namespace hanse {

struct Landmarks {
  std::vector<float> values;     // Ascending: round numbers, or all of a category's levels. Empty for an unread input.
  std::optional<Feature> curve;  // The model's first feature of this input, outside trees.
};

/// One for each of the schema's inputs.
std::vector<Landmarks> find_landmarks(const Model& model);

/// What Schema::columns subtract from each input.
std::vector<double> input_offsets(const Schema& schema);

using Columns = std::vector<std::vector<float>>;

/// Each input, independently of the others, has its value in `around` in the share `kept` of the rows, and takes its
/// landmarks evenly in the rest. The rows are the same on every call.
Columns made_up_rows(std::span<const Landmarks> landmarks, const Columns& around, double kept);

/// Partial dependence: the mean log-odds of some rows while one input is set to each of several values.
class Probe {
 public:
  Probe(const Scorer& scorer, const Columns& rows);
  std::vector<double> mean_log_odds(std::size_t input, std::span<const float> values);

 private:
  const Scorer& scorer_;
  std::size_t rows_;
  Columns copies_;  // The rows several times over, so that one pass scores several values.
};

/// The scorer with each cascade replaced by its last stage.
Scorer last_stages(Scorer scorer);

}  // namespace hanse
