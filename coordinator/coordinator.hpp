// The coordinator as a service: it seats banks, takes analysts' jobs and serves the status page.
#pragma once

#include <filesystem>
#include <stop_token>

#include "common/model/schema.hpp"
#include "common/net/member_settings.hpp"

namespace hanse {

struct CoordinatorSettings {
  Member member;
  Address listen;  // Where it binds, which need not be the name that banks dial.
  Address status{kLoopbackHost, 7480};
  Schema schema;
  std::filesystem::path state;
};

CoordinatorSettings load_coordinator_settings(const std::filesystem::path& path);

/// Runs until `stop` is requested. An unfinished job resumes at the next start.
void run_coordinator(const CoordinatorSettings& settings, const std::stop_token& stop);

}  // namespace hanse
