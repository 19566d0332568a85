// Which spellings of the label mean fraud, genuine and unlabelled.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "common/model/schema.hpp"
#include "participant/data/data_file.hpp"
#include "participant/data/table.hpp"

namespace hanse {

/// For 1/0, 1/-1, true/false and yes/no in their usual spellings.
std::optional<bool> truth_of(std::string_view cell);

class LabelSpellings {
 public:
  LabelSpellings(const Schema& schema, const DataFile& file);

  /// Nothing for an unknown spelling. Safe on several threads.
  std::optional<Label> find(std::string_view cell) const;
  /// What to tell the user of an unknown spelling.
  const std::string& problem() const { return problem_; }
  /// Whether both 0 and -1 passed for genuine, though -1 beside 0 often means unlabelled.
  bool met_three_classes() const { return met_zero_ && met_minus_one_; }
  /// One spelling of fraud from the rows so far, or else the one that was expected.
  std::string fraud_as_met() const;

 private:
  std::optional<Label> meaning(std::string_view cell) const;

  CsvFormat format_;
  std::map<std::string, Label> listed_;
  std::optional<bool> fraud_truth_;
  std::string problem_;
  std::string expected_fraud_;
  mutable std::mutex mutex_;
  mutable std::string met_fraud_;  // The least, so that the order of threads does not matter.
  mutable std::atomic<bool> met_zero_ = false;
  mutable std::atomic<bool> met_minus_one_ = false;
};

}  // namespace hanse
