// What the command line and Python ask of a transaction log: its recurring payments, or its profile.
#pragma once

#include "participant/transactions/log_profile.hpp"

namespace hanse::transactions {

struct LogJob {
  DataFile data;
  LogColumns columns;
  Method method = Method::automatic;
};

struct ProfileJob : LogJob {
  Filter filter;
  std::vector<std::string> shown;  // Accounts whose series the page plots. By default, a filter's only account.
};

/// Each reads the keys that are named like the command's flags, and leaves the data's path alone.
void read_log_job(const Settings& table, LogJob& job);
void read_profile_job(const Settings& table, ProfileJob& job);

/// One line on the log and on what was found in it.
std::string summary_of(const TransactionLog& log, std::span<const Series> series, Method method);

std::string page_of(const ProfileJob& job, const TransactionLog& log, const LogProfile& profile);
/// Writes results.json and report.html, readable by their owner only, and returns the report's path.
std::filesystem::path write_profile(const std::filesystem::path& folder, std::string_view json, std::string_view page);

}  // namespace hanse::transactions
