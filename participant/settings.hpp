// A participant's settings file.
#pragma once

#include <chrono>
#include <filesystem>

#include "common/net/member_settings.hpp"
#include "participant/data/cut_off.hpp"
#include "participant/data/data_file.hpp"
#include "participant/participant.hpp"

namespace hanse {

struct ParticipantSettings {
  Member member;
  Route route;
  Schema schema;
  DataFile data;
  CutOff cut_off;
  std::chrono::milliseconds refresh{10'000};  // How often the data file is looked at.
  LedgerSettings ledger;
  FoldRule folds;  // For a new ledger.
  ParticipantOptions options;
};

ParticipantSettings load_participant_settings(const std::filesystem::path& path);

}  // namespace hanse
