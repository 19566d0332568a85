// The coordinator's jobs. They run one at a time in the order of submission, and resume after a restart.
#pragma once

#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>

#include "coordinator/federation.hpp"

namespace hanse {

/// Thread-safe.
class JobQueue {
 public:
  /// `folder` has a folder for each job.
  JobQueue(std::filesystem::path folder, Roster& roster);

  JobStatus submit(const Job& job);
  /// Only the analyst who submitted a job may cancel it.
  JobStatus cancel(const std::string& id, const std::string& analyst);

  JobStatus status(const std::string& id) const;
  /// Oldest first.
  std::vector<JobStatus> statuses() const;
  /// The folder of a finished job's report and models.
  std::filesystem::path results(const std::string& id) const;

 private:
  struct Entry {
    Job job;
    JobStatus status;
    std::stop_source stop;
  };

  Entry& add(const Job& job);
  const Entry& find(const std::string& id) const;
  void work(const std::stop_token& shutdown);
  Ending run(Entry& entry);
  void show(Entry& entry, JobStage state, std::string detail);
  void conclude(Entry& entry, const Ending& ending);
  void tell_banks(const Job& job, const Ending& ending);

  const std::filesystem::path folder_;
  Roster& roster_;
  mutable std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::map<std::string, Entry> entries_;
  std::jthread worker_;
};

}  // namespace hanse
