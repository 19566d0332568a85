// Reads a data file under a schema. Bad input fails with its file, line and column; no row is dropped or retyped.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "common/model/schema.hpp"
#include "participant/data/data_file.hpp"
#include "participant/data/table.hpp"

namespace hanse {

inline constexpr std::size_t kMaxRows = 1'000'000'000;

struct ReadOptions {
  /// False for scoring: only the model's inputs are read, and every row is unlabelled.
  bool labels_and_roles = true;
  // Further columns to return, whether or not the schema has them.
  std::vector<std::string> texts;
  std::vector<std::string> numbers;
};

struct TextColumn {
  std::vector<std::string> levels;   // In order of first appearance. A missing value is the empty text.
  std::vector<std::uint32_t> codes;  // One index into `levels` for each row.
};

struct Dataset {
  Schema schema;
  Table table;
  std::vector<TextColumn> texts;             // One for each of ReadOptions::texts.
  std::vector<std::vector<double>> numbers;  // One for each of ReadOptions::numbers, NaN where missing.
  /// Only while reading: for each feature with a `by`, a hash of that column.
  std::vector<std::vector<std::uint64_t>> owners;
  /// Lines for the operator: rows, labels, each column's kind and missing values, and what was left out and why.
  /// It holds exact statistics, so it never leaves a bank.
  std::string description;
};

/// Columns match by name, in any order and letter case. A file with a header and no rows gives an empty table.
Dataset read_dataset(const DataFile& file, const Schema& schema, const ReadOptions& options = {});

/// Reads in constant memory, unless a feature reads other rows. `convert` runs on several threads, on a batch of rows
/// each time, and `emit` gets its results one at a time in the file's order. A batch has no schema or description, and
/// its texts are as written.
void stream_dataset(const DataFile& file, const Schema& schema, const ReadOptions& options,
                    const std::function<std::string(const Dataset&)>& convert,
                    const std::function<void(const std::string&)>& emit);

}  // namespace hanse
