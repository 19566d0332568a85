#include "participant/data/labels.hpp"

#include "participant/data/csv/cells.hpp"
#include "participant/data/csv/records.hpp"

namespace hanse {
namespace {

std::optional<double> number_of(std::string_view cell) {
  const auto readings = read_number(cell);
  return readings.first ? readings.first : readings.second;
}

}  // namespace

std::optional<bool> truth_of(std::string_view cell) {
  const auto number = number_of(cell);
  const std::string word = match_key(cell);
  if (number == 1 || word == "true" || word == "t" || word == "yes" || word == "y") return true;
  if (number == 0 || number == -1 || word == "false" || word == "f" || word == "no" || word == "n") return false;
  return std::nullopt;
}

LabelSpellings::LabelSpellings(const Schema& schema, const DataFile& file) : format_(file.format) {
  const auto list = [&](const std::vector<std::string>& spellings, Label label) {
    for (const std::string& spelling : spellings) {
      if (listed_.emplace(level_key(spelling), label).first->second != label) {
        fail("the label {} has two meanings: list it under one of fraud, genuine and unlabelled", shown(spelling));
      }
    }
  };
  auto fraud = file.mapping.fraud;
  auto genuine = file.mapping.genuine;
  if (fraud.empty()) {
    fraud = {schema.positive.empty() ? "1" : schema.positive};
    if (genuine.empty() && !schema.negative.empty()) genuine = {schema.negative};
  }
  list(fraud, Label::fraud);
  list(genuine, Label::genuine);
  list(file.mapping.unlabelled, Label::unlabelled);
  if (genuine.empty()) fraud_truth_ = truth_of(fraud.front());
  expected_fraud_ = fraud.front();
  problem_ = fmt::format(
      "is not a known label (fraud is {}{}): correct it, give --positive, or list the spellings of fraud, genuine and "
      "unlabelled in a mapping",
      shown(fraud.front()), genuine.empty() ? "" : ", genuine is " + shown(genuine.front()));
}

std::optional<Label> LabelSpellings::find(std::string_view cell) const {
  const auto label = meaning(cell);
  if (label == Label::fraud) {
    const std::scoped_lock lock(mutex_);
    if (met_fraud_.empty() || cell < met_fraud_) met_fraud_ = cell;
  }
  return label;
}

std::string LabelSpellings::fraud_as_met() const {
  const std::scoped_lock lock(mutex_);
  return met_fraud_.empty() ? expected_fraud_ : std::string(without_zero_fraction(met_fraud_));
}

std::optional<Label> LabelSpellings::meaning(std::string_view cell) const {
  if (const auto entry = listed_.find(level_key(cell)); entry != listed_.end()) return entry->second;
  if (is_missing(cell, format_)) return Label::unlabelled;
  const auto truth = truth_of(cell);
  if (!truth || !fraud_truth_) return std::nullopt;
  if (number_of(cell) == 0) met_zero_ = true;
  if (number_of(cell) == -1) met_minus_one_ = true;
  return truth == fraud_truth_ ? Label::fraud : Label::genuine;
}

}  // namespace hanse
