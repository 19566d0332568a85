// A participant's settings file.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/net/member_settings.hpp"
#include "participant/data/cut_off.hpp"
#include "participant/data/data_file.hpp"
#include "participant/participant.hpp"

namespace hanse {

/// For a bank whose rows are on Apache Spark.
struct SparkSettings {
  std::string table;               // In place of the data file.
  std::uint32_t partitions = 0;    // Zero for as many as Spark reads.
  std::vector<std::string> order;  // The columns that order a customer's rows of equal time.
  std::uint32_t cache_mb = 1024;   // Of decoded rows, in each Python worker.
  bool trusted_network = false;    // Whether Spark may run without authentication and encryption.
};

struct ParticipantSettings {
  Member member;
  Route route;
  Schema schema;
  DataFile data;
  std::optional<SparkSettings> spark;
  CutOff cut_off;
  std::chrono::milliseconds refresh{10'000};  // How often the data file is looked at.
  LedgerSettings ledger;
  FoldRule folds;  // For a new ledger.
  ParticipantOptions options;
};

ParticipantSettings load_participant_settings(const std::filesystem::path& path);

}  // namespace hanse
