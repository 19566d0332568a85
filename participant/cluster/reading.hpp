// How a cluster reads a bank's rows, so that its partitions together mean what one file would.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/digest.hpp"
#include "common/model/schema.hpp"
#include "participant/data/cut_off.hpp"
#include "participant/data/data_file.hpp"

namespace hanse::cluster {

/// How every partition of one snapshot is read. It holds no secret.
struct Reading {
  Schema schema;
  CsvFormat format;
  Mapping mapping;
  CutOff cut_off;
  std::int64_t today = 0;  // As for mature_rows().
};

Bytes encode(const Reading& reading);
Reading decode_reading(std::string_view bytes);

/// The table under the reading's format and mapping. No partition guesses its decimal mark, which is a point unless
/// set.
DataFile as_read(const Reading& reading, DataFile table);

/// The model's inputs. A feature that is `given` is taken from that column, and any other from the table's own rows.
Table read_inputs(const Reading& reading, const DataFile& table, const std::map<std::size_t, std::string>& given);

/// The one of `columns` that this name matches.
std::string find_column(const std::vector<std::string>& columns, const std::string& name);
/// Those of `columns` that the schema reads.
std::vector<std::string> columns_read(const Reading& reading, std::vector<std::string> columns);

/// For each cell of a column, a number that is the same for all spellings of one identifier, such as 7 and 7.0.
std::vector<std::int64_t> owner_keys(const DataFile& table, const std::string& column);

/// How the cluster is to read the settings' data file.
struct StoredRows {
  std::vector<std::filesystem::path> parts;  // Absolute.
  std::filesystem::path base;                // Where key=value folders begin. Empty without any.
  bool parquet = false;
  // Of CSV.
  std::vector<std::string> columns;
  char separator = ',';
  std::string encoding;
  bool header = true;
};

/// Fails on parts that differ, whose columns a cluster would mix up or leave empty.
/// Also settles the decimal mark and the date order, so that no partition has to guess them from its own rows.
StoredRows look_at(const DataFile& data, Reading& reading);

}  // namespace hanse::cluster
