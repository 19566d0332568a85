#include "participant/settings.hpp"

#include "common/model/schema_file.hpp"

namespace hanse {
namespace {

std::optional<SparkSettings> read_spark(const Settings& file) {
  const auto table = file.find<Settings>("spark");
  if (!table) return std::nullopt;
  SparkSettings spark;
  table->read("table", spark.table);
  table->read("partitions", spark.partitions);
  table->read("order", spark.order);
  table->read("cache_mb", spark.cache_mb);
  table->read("trusted_network", spark.trusted_network);
  return spark;
}

DataFile read_data(const Settings& data, const std::optional<SparkSettings>& spark) {
  if (!spark || spark->table.empty()) return read_data_file(data);
  if (data.find<std::string>("file")) data.reject("file", "is given beside spark.table: remove one");
  return {spark->table, read_csv_format(data), read_mapping(data)};
}

}  // namespace

ParticipantSettings load_participant_settings(const std::filesystem::path& path) {
  using Path = std::filesystem::path;
  const Settings file = Settings::load(path);
  const Settings data = file.table("data");
  const Settings ledger = file.table("ledger");
  const auto spark = read_spark(file);
  ParticipantSettings settings{.member = read_member(file, Role::bank),
                               .route = read_route(file),
                               .schema = load_schema(file.require<Path>("schema")),
                               .data = read_data(data, spark),
                               .spark = spark,
                               .cut_off = read_cut_off(data)};
  require_levels(settings.schema);
  read_seconds(data, "refresh", 0.1, settings.refresh);
  settings.ledger = {.folder = ledger.require<Path>("folder"),
                     .policy = read_policy(file.table("policy")),
                     .keyring = settings.member.keyring};
  // Each step of a fit is a Spark job, so one row could move a reply by more than the timing blur hides.
  if (spark && !file.table("policy").find<std::vector<QueryKind>>("queries"))
    std::erase(settings.ledger.policy.queries, QueryKind::local_fit);
  ledger.read("anchor", settings.ledger.anchor);
  ledger.read("validation", settings.folds.validation);
  ledger.read("test", settings.folds.test);
  settings.options = {.schema_hash = settings.schema.hash(), .models = file.require<Path>("models")};
  read_seconds(file, "release_tick", 0, settings.options.release_tick);
  file.finish();
  return settings;
}

}  // namespace hanse
