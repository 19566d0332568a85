// Decides which rows are held out for testing, and which bank each row goes to.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/privacy/random.hpp"
#include "participant/data/reader.hpp"

namespace hanse {

struct HoldOut {
  std::vector<std::uint16_t> held;  // One for each row: 1 for a test row, which is always labelled.
  std::string description;
};

/// The latest rows where they have times, else whole customers where they have those, else a share of each class.
HoldOut hold_out(const Table& table, Random& random);

/// Keeps the labels of this share of each class, rounded up, and makes the other rows unlabelled.
void hide_labels(Table& table, double labelled, Random& random);

struct Split {
  /// Refuses a bad rule or number of banks.
  Split(std::string_view rule, std::optional<std::size_t> bank_count);

  bool uneven = false;
  std::string column;  // Empty for a split at random.
  std::optional<std::size_t> banks;
};

struct Partition {
  std::vector<std::string> names;
  std::vector<std::string> sources;               // Which values of the column each bank has.
  std::vector<std::vector<std::uint16_t>> banks;  // For each file, each row's bank.
  std::string description;
};

/// For a split by a column, that column is each file's first text column.
Partition partition_rows(const Split& split, std::span<const Dataset> files, Random& random);

}  // namespace hanse
