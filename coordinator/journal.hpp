// A job's record on the coordinator's disk: what was asked for, each round's answers, and how it ended. Resuming a job
// is replaying it.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>

#include "coordinator/job.hpp"
#include "coordinator/job_folder.hpp"

namespace hanse {

/// The disk failed, not the job, which can be tried again.
class StorageFault : public Error {
 public:
  using Error::Error;
};

/// The first round is the offer. Its banks are those that accepted, each with no answers.
struct Round {
  Bytes request_hash;
  std::vector<BankAnswers> banks;
  std::vector<Pledge> pledges;   // In the first round of a job with secure aggregation.
  std::vector<Absence> missing;  // The banks that left the job in this round.
};

class Journal {
 public:
  /// Keeps nothing: a simulation does not resume.
  Journal() = default;
  /// Opens the rounds in a job's folder, and drops one that a crash left unfinished.
  explicit Journal(const std::filesystem::path& folder);

  /// The next round that was recorded before the journal was opened.
  std::optional<Round> replay();
  void record(const Round& round);

 private:
  std::filesystem::path path_;
  std::deque<Round> recorded_;
};

struct Ending {
  JobStage state = JobStage::failed;
  std::string detail;
  std::vector<std::string> took_part;  // These banks get the models.
  std::vector<std::string> models;     // Relative to the job's results.
};

void save_job(const std::filesystem::path& folder, const Job& job);
/// Nothing for a folder whose job was never saved.
std::optional<Job> load_job(const std::filesystem::path& folder);

void save_ending(const std::filesystem::path& folder, const Ending& ending);
std::optional<Ending> load_ending(const std::filesystem::path& folder);

}  // namespace hanse
