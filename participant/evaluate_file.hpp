// A model's exact metrics on a bank's own labelled file, beside those of the score that the bank uses today.
#pragma once

#include <optional>
#include <string>

#include "common/learn/plan.hpp"
#include "common/metrics/metrics.hpp"
#include "common/model/model.hpp"
#include "participant/data/data_file.hpp"

namespace hanse {

struct EvaluateOptions {
  std::string compare;  // A column in which a higher number means more suspicious.
  std::string amount;   // In place of the model's amount column.
  double alert_rate = Plan().alert_rate;
};

struct FileEvaluation {
  EvaluateOptions options;
  std::size_t unlabelled = 0;  // Rows that were left out.
  Metrics model;
  std::optional<Metrics> compared;  // Flagging as many rows as the model does. A missing score ranks last.
};

FileEvaluation evaluate_file(const Model& model, const DataFile& file, const EvaluateOptions& options);

std::string to_text(const FileEvaluation& evaluation);
std::string to_json_text(const FileEvaluation& evaluation);

}  // namespace hanse
