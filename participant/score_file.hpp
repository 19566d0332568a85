// Applies a model to a file of any length, in constant memory unless a feature reads other rows.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "common/model/model.hpp"
#include "participant/data/data_file.hpp"

namespace hanse {

inline constexpr std::size_t kUsualReasons = 3;
inline constexpr std::size_t kMostReasons = 100;

/// Writes CSV: for each row, the columns in `keep` and then `score`, the probability of fraud. Then come
/// `reason_1`, `value_1`, `contribution_1` and so on, for the `reasons` inputs that raise the row's log-odds most.
void score_file(const Model& model, const DataFile& file, const std::vector<std::string>& keep, std::ostream& out,
                std::size_t reasons = 0);

/// Likewise, with each of the schema's behavioural features in place of the score.
void write_features(const Schema& schema, const DataFile& file, const std::vector<std::string>& keep,
                    std::ostream& out);

}  // namespace hanse
