#include "coordinator/analyst.hpp"

#include <algorithm>
#include <thread>

#include "common/base/new_files.hpp"
#include "common/base/printable.hpp"
#include "common/net/exchange.hpp"
#include "coordinator/job_folder.hpp"

namespace hanse {
namespace {

constexpr std::chrono::minutes kPatience{5};
constexpr std::chrono::milliseconds kBetweenLooks{100};

}  // namespace

Analyst::Analyst(const std::filesystem::path& settings) : Analyst(Settings::load(settings)) {}

Analyst::Analyst(const Settings& file)
    : member_(read_member(file, Role::analyst)), route_(read_route(file)), network_(member_.keyring, member_.silence) {
  file.finish();
}

template <class Reply>
Reply Analyst::ask(Message request) try {
  if (!link_) link_ = network_.dial(route_);
  return call<Reply>(*link_, std::move(request), kPatience);
} catch (const LinkClosed& closed) {
  std::exchange(link_, nullptr)->close(closed.what());
  throw;
}

JobStatus Analyst::ask_about_one(Message request) {
  const auto jobs = ask<Statuses>(std::move(request)).jobs;
  if (jobs.size() != 1) fail("the coordinator replied about {} jobs, not one", jobs.size());
  return jobs.front();
}

Quote Analyst::plan(const JobRequest& request) { return ask<Quote>(PlanJob{request}); }
JobStatus Analyst::submit(const JobRequest& request) { return ask_about_one(SubmitJob{request}); }
std::vector<JobStatus> Analyst::status(const std::string& id) { return ask<Statuses>(ListJobs{id}).jobs; }
JobStatus Analyst::cancel(const std::string& id) { return ask_about_one(CancelJob{id}); }

JobStatus Analyst::wait(const std::string& id, const std::function<void(const JobStatus&)>& changed) {
  JobStatus last = ask_about_one(ListJobs{id});
  changed(last);
  for (auto heard = Clock::now(); !has_ended(last.state);) {
    std::this_thread::sleep_for(link_ ? kBetweenLooks : kHeartbeat);
    try {
      const JobStatus former = std::exchange(last, ask_about_one(ListJobs{id}));
      heard = Clock::now();
      if (last.state != former.state || last.detail != former.detail) changed(last);
    } catch (const LinkClosed&) {
      if (Clock::now() - heard > kPatience) throw;
    }
  }
  return last;
}

void Analyst::check_report_folder(const std::filesystem::path& folder) {
  if (exists(folder) && !is_empty(folder)) fail("{} is not empty: choose another folder", folder.string());
}

std::filesystem::path Analyst::report(const std::string& id, const std::filesystem::path& folder) {
  check_report_folder(folder);
  std::vector<NewFile> files;
  for (File& file : ask<Files>(FetchReport{id}).files) {
    const std::filesystem::path name = file.name;
    if (name.empty() || !std::ranges::all_of(name, [](const auto& part) { return is_safe_name(part.native()); })) {
      fail("the coordinator sent a file with the unsafe name '{}'", printable(file.name));
    }
    files.push_back({folder / name, std::move(file.content)});
  }
  write_new_files(files);
  return folder / kReportFile;
}

}  // namespace hanse
