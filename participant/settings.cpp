#include "participant/settings.hpp"

#include "common/model/schema_file.hpp"

namespace hanse {

ParticipantSettings load_participant_settings(const std::filesystem::path& path) {
  using Path = std::filesystem::path;
  const Settings file = Settings::load(path);
  const Settings data = file.table("data");
  const Settings ledger = file.table("ledger");
  ParticipantSettings settings{.member = read_member(file, Role::bank),
                               .route = read_route(file),
                               .schema = load_schema(file.require<Path>("schema")),
                               .data = read_data_file(data),
                               .cut_off = read_cut_off(data)};
  read_seconds(data, "refresh", 0.1, settings.refresh);
  settings.ledger = {.folder = ledger.require<Path>("folder"),
                     .policy = read_policy(file.table("policy")),
                     .keyring = settings.member.keyring};
  ledger.read("anchor", settings.ledger.anchor);
  ledger.read("validation", settings.folds.validation);
  ledger.read("test", settings.folds.test);
  settings.options = {.schema_hash = settings.schema.hash(), .models = file.require<Path>("models")};
  read_seconds(file, "release_tick", 0, settings.options.release_tick);
  file.finish();
  return settings;
}

}  // namespace hanse
