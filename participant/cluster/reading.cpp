#include "participant/cluster/reading.hpp"

#include <algorithm>
#include <cereal/types/map.hpp>
#include <nlohmann/json.hpp>

#include "common/protocol/wire.hpp"
#include "participant/data/csv/cells.hpp"
#include "participant/data/decoder.hpp"
#include "participant/data/folder.hpp"
#include "participant/data/parquet.hpp"

namespace hanse {

void serialize(auto& archive, CsvFormat& x) { archive(x.decimal, x.date_order, x.missing); }
void serialize(auto& archive, Mapping& x) { archive(x.columns, x.fraud, x.genuine, x.unlabelled, x.levels); }
void serialize(auto& archive, CutOff& x) { archive(x.until, x.maturity_days); }

namespace cluster {
namespace {

/// A Reading on the wire.
struct Instructions {
  std::string release = HANSE_VERSION;
  std::string schema;
  Reading reading;

  void serialize(auto& archive) {
    archive(release);
    if (release != HANSE_VERSION)
      fail("the driver runs Hanse {} and this executor {}: install the same on both", release, HANSE_VERSION);
    archive(schema, reading.format, reading.mapping, reading.cut_off, reading.today);
  }
};

}  // namespace

Bytes encode(const Reading& reading) {
  return to_wire(Instructions{.schema = nlohmann::json(reading.schema).dump(), .reading = reading});
}

Reading decode_reading(std::string_view bytes) {
  auto instructions = from_wire<Instructions>(bytes, "the driver's message");
  instructions.reading.schema = nlohmann::json::parse(instructions.schema).get<Schema>();
  return std::move(instructions.reading);
}

DataFile as_read(const Reading& reading, DataFile table) {
  table.format = reading.format;
  table.format.decimal = reading.format.decimal.value_or(Decimal::point);
  table.mapping = reading.mapping;
  return table;
}

Table read_inputs(const Reading& reading, const DataFile& table, const std::map<std::size_t, std::string>& given) {
  ReadOptions options{.labels_and_roles = false};
  for (const auto& [feature, column] : given) options.numbers.push_back(column);
  Dataset data = read_dataset(as_read(reading, table), reading.schema, options);
  const auto features = std::span(data.table.inputs).last(reading.schema.features.size());
  for (auto values = data.numbers.begin(); const auto& [feature, column] : given)
    std::ranges::transform(*values++, features[feature].begin(),
                           [](double value) { return static_cast<float>(value); });
  return std::move(data.table);
}

std::string find_column(const std::vector<std::string>& columns, const std::string& name) {
  const auto column = std::ranges::find(columns, match_key(name), match_key);
  if (column == columns.end()) fail("the table has no column '{}'", name);
  return *column;
}

std::vector<std::string> columns_read(const Reading& reading, std::vector<std::string> columns) {
  const std::vector<std::string> needed = needed_columns({.mapping = reading.mapping}, reading.schema, {});
  std::erase_if(columns, [&](const auto& name) { return !std::ranges::contains(needed, match_key(name), match_key); });
  return columns;
}

// Levels also ignore letter case, so this may bring two owners together. It never parts one.
std::vector<std::int64_t> owner_keys(const DataFile& table, const std::string& column) {
  const Dataset data = read_dataset(table, {}, {.labels_and_roles = false, .texts = {column}});
  const auto& [levels, codes] = data.texts.front();
  std::vector<std::int64_t> of_level(levels.size()), keys(codes.size());
  std::ranges::transform(levels, of_level.begin(),
                         [](const std::string& level) { return hash_cell(level_key(level)); });
  std::ranges::transform(codes, keys.begin(), [&](std::uint32_t code) { return of_level[code]; });
  return keys;
}

StoredRows look_at(const DataFile& data, Reading& reading) {
  const std::vector<std::string> needed = needed_columns(data, reading.schema, {});
  RowSource all(data, needed, Passes::one);
  reading.format = RowDecoder(all, data, reading.schema, {}).format();
  StoredRows stored{
      .separator = all.outline().separator, .encoding = data.format.encoding, .header = data.format.header};
  for (const PartFile& part : list_parts(data.path)) {
    const DataFile file{part.path, data.format};
    std::vector<std::string> inside = needed;
    for (const auto& key : part.keys)
      std::erase_if(inside, [&](const std::string& name) { return match_key(name) == match_key(key.first); });
    const RowSource rows(file, inside, Passes::one);
    const auto& outline = rows.outline();
    if (outline.title_lines > 0)
      fail("{} has lines above its header, which Spark cannot skip: remove them", rows.name());
    if (stored.parts.empty())
      std::tie(stored.parquet, stored.columns) = std::pair(is_parquet(part.path), outline.columns);
    if (!std::ranges::equal(outline.columns, stored.columns, {}, match_key, match_key) ||
        outline.separator != stored.separator || is_parquet(part.path) != stored.parquet) {
      fail("{} differs from the first part: on Spark, all need one format and the same columns in the same order",
           rows.name());
    }
    stored.parts.push_back(absolute(part.path).lexically_normal());
    if (!part.keys.empty()) stored.base = absolute(data.path).lexically_normal();
  }
  return stored;
}

}  // namespace cluster
}  // namespace hanse
