// Applies a model to a file of any length, in constant memory unless a feature reads other rows.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "common/model/model.hpp"
#include "participant/data/data_file.hpp"

namespace hanse {

/// Writes CSV: for each row, the columns in `keep` and then `score`, the probability of fraud.
void score_file(const Model& model, const DataFile& file, const std::vector<std::string>& keep, std::ostream& out);

/// Likewise, with each of the schema's behavioural features in place of the score.
void write_features(const Schema& schema, const DataFile& file, const std::vector<std::string>& keep,
                    std::ostream& out);

}  // namespace hanse
