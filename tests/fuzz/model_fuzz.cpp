// The model file on any bytes: it may be refused with an Error. A model that is accepted gives every row a finite
// score, which is the same after the model is written and read again, and can explain it.
#include <algorithm>
#include <cstdlib>
#include <limits>

#include "common/explain/contributions.hpp"

namespace hanse {
namespace {

constexpr std::size_t kRows = 147;  // Whole vectors and a remainder.

Columns awkward_rows(const Schema& schema) {
  using Limits = std::numeric_limits<float>;
  constexpr std::array kNumbers{0.F, 1.F, -2.5F, Limits::min(), Limits::max(), Limits::lowest(), Limits::quiet_NaN()};
  Columns columns;
  for (const Input& input : schema.inputs()) {
    std::vector<float>& column = columns.emplace_back(kRows);
    for (std::size_t row = 0; row < kRows; ++row) {
      const std::size_t turn = row / columns.size();
      column[row] = input.levels.empty() ? kNumbers.at(turn % kNumbers.size()) : turn % input.levels.size();
    }
  }
  return columns;
}

std::vector<float> scores_of(const Model& model, const Rows& rows) {
  std::vector<float> log_odds(rows.count);
  score(model.scorer, rows, log_odds);
  return log_odds;
}

}  // namespace
}  // namespace hanse

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace hanse;
  Model model;
  try {
    model = parse_model({data, size}, "fuzzed");
  } catch (const Error&) {
    return 0;
  }
  const Columns columns = awkward_rows(model.schema);
  const Rows rows{columns, 0, kRows};
  const std::vector<float> scores = scores_of(model, rows);
  if (!std::ranges::all_of(scores, [](float log_odds) { return std::isfinite(log_odds); })) std::abort();
  if (scores_of(parse_model(to_text(model), "written"), rows) != scores) std::abort();
  explain(model.scorer, reference_row(model), rows);
  return 0;
}
