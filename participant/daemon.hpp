// The participant as a service: it dials out, comes back after any loss, and picks up refreshed data.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "participant/settings.hpp"

namespace hanse {

/// Runs until `stop` is requested. Throws if the data or the ledger is unusable at the start, or if the coordinator
/// holds a receipt that the ledger is behind.
void run_participant(const ParticipantSettings& settings, const std::stop_token& stop);

struct Finding {
  std::string subject;
  bool passed = false;
  std::string text;  // For the operator only: that of the data holds exact statistics.
};

/// Tries the certificate, the ledger, the data and the connection. It spends nothing and works beside a daemon.
std::vector<Finding> check_participant(const ParticipantSettings& settings);

}  // namespace hanse
