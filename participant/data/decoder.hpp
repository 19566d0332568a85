// Turns stretches of a table into rows under a schema.
#pragma once

#include <map>

#include "participant/data/columns.hpp"
#include "participant/data/labels.hpp"
#include "participant/data/reader.hpp"
#include "participant/data/row_source.hpp"

namespace hanse {

/// The names that a file must have, in the bank's own words.
std::vector<std::string> needed_columns(const DataFile& file, const Schema& schema, const ReadOptions& options);

class RowDecoder {
 public:
  /// Without a settled `format`, it looks at the rows for their decimal mark and date order.
  RowDecoder(RowSource& rows, const DataFile& file, const Schema& schema, const ReadOptions& options,
             std::optional<CsvFormat> format = {});

  /// Safe on several threads. With no rows, it gives the shape of the result.
  Dataset decode(const RowStretch& stretch) const;
  /// Fails on what only the whole file shows.
  void finish() const;
  /// Completes the features of all the file's rows.
  void complete(const RowSource& rows, Dataset& all) const;
  const CsvFormat& format() const { return format_; }
  const LabelSpellings& spellings() const { return spellings_; }

 private:
  struct Source {
    Column column;
    std::size_t field;
    std::map<std::string, std::size_t> levels;  // From each spelling's key.
  };

  struct Operand {
    Formula formula;
    std::vector<std::size_t> fields;  // One for each of its columns.
  };

  void decode_features(const RowStretch& stretch, std::span<const DateTime> dates, Table& table) const;
  void decode_input(const Source& source, const Field& field, Table& table) const;
  std::vector<Label> decode_labels(const Field& field) const;

  std::string file_name_;
  Schema schema_;
  CsvFormat format_;
  LabelSpellings spellings_;
  std::vector<Source> sources_;
  std::vector<Operand> operands_;  // One for each feature.
  std::optional<std::size_t> label_, id_, customer_, time_, amount_;
  std::vector<std::size_t> texts_, numbers_, owners_;
};

/// Every row of the file. The result has no schema or description yet.
Dataset load_rows(RowSource& rows, const RowDecoder& decoder);

}  // namespace hanse
