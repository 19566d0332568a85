// An analyst's connection to the coordinator, for planning, submitting and following jobs.
#pragma once

#include <filesystem>
#include <functional>

#include "common/net/member_settings.hpp"
#include "common/protocol/messages.hpp"

namespace hanse {

class Analyst {
 public:
  explicit Analyst(const std::filesystem::path& settings);

  Quote plan(const JobRequest& request);
  JobStatus submit(const JobRequest& request);
  /// Every job for an empty id.
  std::vector<JobStatus> status(const std::string& id);
  JobStatus cancel(const std::string& id);
  /// Returns when the job has ended, and waits through a restart of the coordinator. `changed` gets each new status.
  JobStatus wait(const std::string& id, const std::function<void(const JobStatus&)>& changed);
  /// Copies a finished job's report, results and models into `folder`, and returns the report's path.
  std::filesystem::path report(const std::string& id, const std::filesystem::path& folder);
  /// Refuses a folder that has anything in it.
  static void check_report_folder(const std::filesystem::path& folder);

 private:
  explicit Analyst(const Settings& file);
  template <class Reply>
  Reply ask(Message request);
  JobStatus ask_about_one(Message request);

  Member member_;
  Route route_;
  Network network_;
  std::shared_ptr<Link> link_;
};

}  // namespace hanse
