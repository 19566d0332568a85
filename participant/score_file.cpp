#include "participant/score_file.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "common/base/csv_output.hpp"
#include "common/explain/contributions.hpp"
#include "participant/data/reader.hpp"

namespace hanse {
namespace {

/// Every digit of a double, because a float or a fixed number of decimals would tie the highest scores.
void append_probability(std::string& text, float log_odds) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), probability(log_odds)).ptr);
}

void append_kept(std::string& text, const Dataset& batch, std::size_t row) {
  for (const TextColumn& kept : batch.texts) text.append(csv_cell(kept.levels[kept.codes[row]])).push_back(',');
}

std::string score_batch(const Scorer& scorer, const Dataset& batch) {
  std::vector<float> log_odds(batch.table.size());
  score(scorer, batch.table.rows(), log_odds);
  std::string text;
  text.reserve(log_odds.size() * 24);
  for (std::size_t row = 0; row < log_odds.size(); ++row) {
    append_kept(text, batch, row);
    append_probability(text, log_odds[row]);
    text.push_back('\n');
  }
  return text;
}

/// Writes scores with their reasons.
class ReasonWriter {
 public:
  ReasonWriter(const Model& model, std::size_t count)
      : scorer_(model.scorer), reference_(reference_row(model)), texts_(model.schema), count_(count) {
    for (const auto& [name, levels] : texts_.inputs()) {
      names_.push_back(',' + csv_cell(name) + ',');
      std::ranges::transform(levels, std::back_inserter(levels_.emplace_back()), csv_cell);
    }
  }

  std::string operator()(const Dataset& batch) const {
    constexpr std::size_t kBlock = 4096;  // Its contributions stay in the cache.
    std::string text;
    for (std::size_t first = 0; first < batch.table.size(); first += kBlock) {
      const Rows rows = batch.table.rows().slice(first, std::min(kBlock, batch.table.size() - first));
      const Contributions contributions = explain(scorer_, reference_, rows);
      const std::vector<Reason> reasons = top_reasons(contributions, count_);
      for (std::size_t row = 0; row < rows.count; ++row) {
        append_kept(text, batch, first + row);
        append_probability(text, contributions.log_odds[row]);
        for (const Reason& reason : std::span(reasons).subspan(row * count_, count_)) {
          append_reason(text, reason, rows.column(reason.input)[row]);
        }
        text.push_back('\n');
      }
    }
    return text;
  }

 private:
  void append_reason(std::string& text, const Reason& reason, float value) const {
    const auto [input, contribution] = reason;
    text += contribution == 0 ? ",,," : names_[input];
    if (contribution == 0) return;
    text += levels_[input].empty() ? texts_.text(input, value) : levels_[input][static_cast<std::size_t>(value)];
    std::array<char, 64> digits{','};
    text.append(digits.data(),
                std::to_chars(digits.begin() + 1, digits.end(), contribution, std::chars_format::fixed, 3).ptr);
  }

  const Scorer& scorer_;
  Columns reference_;
  ValueTexts texts_;
  std::size_t count_;
  std::vector<std::string> names_;  // As cells, between commas.
  std::vector<std::vector<std::string>> levels_;
};

void append_feature(std::string& text, float value) {
  std::array<char, 32> digits{'N', 'A'};
  char* end = digits.data() + 2;
  if (std::abs(value) < 0x1p24F && value == static_cast<float>(static_cast<int>(value))) {  // Half of them are counts.
    end = std::to_chars(digits.data(), digits.data() + digits.size(), static_cast<int>(value)).ptr;
  } else if (!std::isnan(value)) {
    end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), value);
  }
  *end = ',';
  text.append(digits.data(), end + 1);
}

std::string features_batch(const Dataset& batch, std::size_t features) {
  std::string text;
  text.reserve(batch.table.size() * features * 8);
  for (std::size_t row = 0; row < batch.table.size(); ++row) {
    append_kept(text, batch, row);
    for (const std::vector<float>& input : std::span(batch.table.inputs).last(features)) {
      append_feature(text, input[row]);
    }
    text.back() = '\n';
  }
  return text;
}

void write_columns(const Schema& schema, const DataFile& file, const std::vector<std::string>& keep,
                   const std::vector<std::string>& added, const std::function<std::string(const Dataset&)>& convert,
                   std::ostream& out) {
  std::string header;
  for (const std::string& name : keep) {
    if (std::ranges::count(added, match_key(name), match_key) > 0)
      fail("cannot keep the column '{}', since the new column has that name", name);
    header += csv_cell(name) + ",";
  }
  for (const std::string& name : added) header += csv_cell(name) + ",";
  header.back() = '\n';
  // The header waits for the first rows, so that a file that is refused at once leaves no output.
  const auto write = [&](const std::string& text) {
    if (!(out << std::exchange(header, "") << text << std::flush)) fail("cannot write the output: is the disk full?");
  };
  stream_dataset(file, schema, {.labels_and_roles = false, .texts = keep}, convert, write);
  write("");
}

}  // namespace

void score_file(const Model& model, const DataFile& file, const std::vector<std::string>& keep, std::ostream& out,
                std::size_t reasons) {
  if (reasons > kMostReasons) fail("cannot give {} reasons for each row: the limit is {}", reasons, kMostReasons);
  std::vector<std::string> names{"score"};
  for (std::size_t place = 1; place <= reasons; ++place) {
    for (const char* name : {"reason", "value", "contribution"}) names.push_back(fmt::format("{}_{}", name, place));
  }
  if (reasons > 0) return write_columns(model.schema, file, keep, names, ReasonWriter(model, reasons), out);
  write_columns(
      model.schema, file, keep, names, [&](const Dataset& batch) { return score_batch(model.scorer, batch); }, out);
}

void write_features(const Schema& schema, const DataFile& file, const std::vector<std::string>& keep,
                    std::ostream& out) {
  if (schema.features.empty()) fail("the schema has no [[feature]]: add some, or draft it with --behaviour");
  std::vector<std::string> names(schema.features.size());
  std::ranges::transform(schema.features, names.begin(), &Behaviour::name);
  write_columns(
      schema, file, keep, names, [&](const Dataset& batch) { return features_batch(batch, names.size()); }, out);
}

}  // namespace hanse
