#include "coordinator/job_queue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/files.hpp"
#include "common/base/log.hpp"
#include "common/base/pause.hpp"
#include "coordinator/profile_job.hpp"

namespace hanse {
namespace {

constexpr std::chrono::seconds kAfterStorageFault{2};
constexpr const char* kResults = "results";
constexpr const char* kTold = "told";  // Has an empty file for each bank that knows how the job ended.

std::string summary_of(const Attendance& attendance) {
  std::string summary = fmt::format("{} took part", fmt::join(attendance.took_part, ", "));
  for (const Absence& absence : attendance.missing) summary += fmt::format("; {} {}", absence.bank, absence.reason);
  return summary;
}

}  // namespace

JobQueue::JobQueue(std::filesystem::path folder, Roster& roster) : folder_(std::move(folder)), roster_(roster) {
  create_directories(folder_);
  for (const auto& saved : std::filesystem::directory_iterator(folder_)) {
    const auto job = load_job(saved.path());
    if (!job) continue;
    JobStatus& status = add(*job).status;
    if (const auto ending = load_ending(saved.path())) {
      status.state = ending->state;
      status.detail = ending->detail;
      tell_banks(*job, *ending);
    }
  }
  worker_ = std::jthread([this](const std::stop_token& shutdown) { work(shutdown); });
}

JobQueue::Entry& JobQueue::add(const Job& job) {
  const JobStatus status{
      .job = job.id, .analyst = job.analyst, .description = job.request.description, .banks = job.request.banks};
  return entries_.emplace(job.id, Entry{job, status}).first->second;
}

const JobQueue::Entry& JobQueue::find(const std::string& id) const {
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) fail("there is no job '{}': `hanse job status` lists them", id);
  return entry->second;
}

JobStatus JobQueue::submit(const Job& job) {
  save_job(folder_ / job.id, job);
  log_info("job submitted", {{"job", job.id}, {"analyst", job.analyst}});
  const std::lock_guard lock(mutex_);
  submitted_.notify_one();
  return add(job).status;
}

JobStatus JobQueue::cancel(const std::string& id, const std::string& analyst) {
  const std::lock_guard lock(mutex_);
  const JobStatus& status = find(id).status;
  if (status.analyst != analyst) fail("only {}, who submitted job {}, may cancel it", status.analyst, id);
  if (has_ended(status.state)) fail("job {} has already ended: {}", id, name_of(status.state));
  conclude(entries_.at(id), {.state = JobStage::cancelled, .detail = "by " + analyst});
  return status;
}

JobStatus JobQueue::status(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  return find(id).status;
}

std::vector<JobStatus> JobQueue::statuses() const {
  const std::lock_guard lock(mutex_);
  std::vector<JobStatus> all;
  all.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) all.push_back(entry.status);
  return all;
}

std::filesystem::path JobQueue::results(const std::string& id) const {
  const JobStage state = status(id).state;
  if (state != JobStage::finished) fail("job {} has no report: its state is {}", id, name_of(state));
  return folder_ / id / kResults;
}

void JobQueue::work(const std::stop_token& shutdown) {
  const auto next = [&] {
    return std::ranges::find_if(entries_, [](const auto& entry) { return !has_ended(entry.second.status.state); });
  };
  while (true) {
    std::unique_lock lock(mutex_);
    submitted_.wait(lock, shutdown, [&] { return next() != entries_.end(); });
    if (shutdown.stop_requested()) return;
    Entry& entry = next()->second;
    lock.unlock();
    const std::stop_callback interrupt(shutdown, [&] { entry.stop.request_stop(); });
    try {
      const Ending ending = run(entry);
      const std::lock_guard concluding(mutex_);
      if (!entry.stop.stop_requested()) conclude(entry, ending);
    } catch (const std::exception& fault) {
      // The banks have paid for what they answered, so a fault of the coordinator's disk must not end the job.
      log_warning("job held up", {{"job", entry.job.id}, {"reason", fault.what()}});
      show(entry, JobStage::queued, fmt::format("held up at the coordinator: {}", fault.what()));
      pause_for(kAfterStorageFault, entry.stop.get_token());
    }
  }
}

Ending JobQueue::run(Entry& entry) {
  const Job& job = entry.job;
  Journal journal(folder_ / job.id);
  Federation banks(job, roster_, journal, entry.stop.get_token());
  SweepOutcome outcome;
  std::optional<NoisedProfile> profile;
  bool admitted = false;
  try {
    show(entry, JobStage::offered, "waiting for the banks to accept");
    banks.admit([&](const std::vector<std::string>& undecided) {
      show(entry, JobStage::offered, fmt::format("waiting for approval at {}", fmt::join(undecided, ", ")));
    });
    admitted = true;
    show(entry, JobStage::running, "");
    if (job.request.profile) {
      profile = run_profile(job.sweep, banks);
    } else {
      outcome = run_sweep(job.sweep, banks, [&](const Progress& progress) {
        show(entry, JobStage::running,
             fmt::format("round {}, {} of {} runs done", progress.round, progress.runs_done, progress.runs));
      });
    }
  } catch (const StorageFault&) {
    throw;
  } catch (const std::exception& error) {
    return {.state = !admitted && banks.was_refused() ? JobStage::refused : JobStage::failed, .detail = error.what()};
  }
  const auto results = folder_ / job.id / kResults;
  profile ? write_profile_folder(results, job.sweep, *profile, banks.attendance())
          : write_job_folder(results, job.sweep, outcome, banks.attendance());
  Ending ending{JobStage::finished, summary_of(banks.attendance()), banks.attendance().took_part};
  for (const RunOutcome& run : outcome.runs) ending.models.push_back(model_path(run));
  return ending;
}

void JobQueue::show(Entry& entry, JobStage state, std::string detail) {
  const std::lock_guard lock(mutex_);
  if (has_ended(entry.status.state)) return;
  entry.status.state = state;
  entry.status.detail = std::move(detail);
}

void JobQueue::conclude(Entry& entry, const Ending& ending) {
  save_ending(folder_ / entry.job.id, ending);
  entry.stop.request_stop();
  entry.status.state = ending.state;
  entry.status.detail = ending.detail;
  log_info("job ended", {{"job", entry.job.id}, {"state", name_of(ending.state)}, {"detail", ending.detail}});
  tell_banks(entry.job, ending);
}

void JobQueue::tell_banks(const Job& job, const Ending& ending) try {
  const auto folder = folder_ / job.id;
  const auto note_told = [folder](const std::string& bank, const Message& reply) {
    if (const auto* refused = std::get_if<Refused>(&reply)) {
      log_warning("ending refused", {{"bank", bank}, {"reason", refused->reason}});
    }
    write_file(folder / kTold / bank, "", {.replace = true, .durable = false});
  };
  std::vector<std::string> with_models;
  std::vector<std::string> without;
  for (const std::string& bank : job.request.banks) {
    if (exists(folder / kTold / bank)) continue;
    (std::ranges::contains(ending.took_part, bank) ? with_models : without).push_back(bank);
  }
  End end{.job = job.id, .outcome = std::string(name_of(ending.state))};
  roster_.request(without, end, note_told);
  if (with_models.empty()) return;
  for (const std::filesystem::path model : ending.models) {
    end.models.push_back({model.filename(), read_file(folder / kResults / model)});
  }
  roster_.request(with_models, std::move(end), note_told);
} catch (const Error& error) {
  log_warning("models not delivered", {{"job", job.id}, {"reason", error.what()}});
}

}  // namespace hanse
