#include "participant/score_file.hpp"

#include <array>
#include <charconv>
#include <utility>

#include "common/base/csv_output.hpp"
#include "participant/data/reader.hpp"

namespace hanse {
namespace {

/// Every digit of a double, because a float or a fixed number of decimals would tie the highest scores.
void append_probability(std::string& text, float log_odds) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), probability(log_odds)).ptr);
}

std::string score_batch(const Scorer& scorer, const Dataset& batch) {
  std::vector<float> log_odds(batch.table.size());
  score(scorer, batch.table.rows(), log_odds);
  std::string text;
  for (std::size_t row = 0; row < log_odds.size(); ++row) {
    for (const TextColumn& kept : batch.texts) text.append(csv_cell(kept.levels[kept.codes[row]])).push_back(',');
    append_probability(text, log_odds[row]);
    text.push_back('\n');
  }
  return text;
}

}  // namespace

void score_file(const Model& model, const DataFile& file, const std::vector<std::string>& keep, std::ostream& out) {
  std::string header;
  for (const std::string& name : keep) {
    if (match_key(name) == "score") fail("cannot keep the column '{}', since the new column has that name", name);
    header += csv_cell(name) + ",";
  }
  header += "score\n";
  // The header waits for the first rows, so that a file that is refused at once leaves no output.
  const auto write = [&](const std::string& text) {
    if (!(out << std::exchange(header, "") << text << std::flush)) fail("cannot write the scores: is the disk full?");
  };
  stream_dataset(
      file, model.schema, {.labels_and_roles = false, .texts = keep},
      [&](const Dataset& batch) { return score_batch(model.scorer, batch); }, write);
  write("");
}

}  // namespace hanse
