// The participant as a service: it dials out, comes back after any loss, and picks up refreshed data.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "participant/settings.hpp"

namespace hanse {

struct Loaded {
  Snapshot snapshot;
  std::string description;  // For the operator only.
  /// Whether the rows were lost since, and must be loaded again.
  std::function<bool()> spoiled = [] { return false; };
};

/// Where a bank's rows come from.
struct Supplier {
  /// Changes when the operator refreshes the data, and is found without looking at any row.
  std::function<std::string()> stamp;
  /// `today` is the day's first second, where labels mature with time.
  std::function<Loaded(std::int64_t today, FoldRule, const Provenance&)> load;
};

/// Runs until `stop` is requested. Throws if the data or the ledger is unusable at the start, or if the coordinator
/// holds a receipt that the ledger is behind.
void run_participant(const ParticipantSettings& settings, const std::stop_token& stop);
void run_participant(const ParticipantSettings& settings, const Supplier& supplier, const std::stop_token& stop);

struct Finding {
  std::string subject;
  bool passed = false;
  std::string text;  // For the operator only: that of the data holds exact statistics.
};

/// Tries the certificate, the ledger, the data and the connection. It spends nothing and works beside a daemon.
std::vector<Finding> check_participant(const ParticipantSettings& settings);
std::vector<Finding> check_participant(const ParticipantSettings& settings, const Supplier& supplier);

}  // namespace hanse
