// The folder that a finished job leaves: its models, results.json, results.csv and report.html.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "coordinator/sweep.hpp"

namespace hanse {

inline constexpr std::string_view kResultsJson = "results.json";
inline constexpr std::string_view kResultsCsv = "results.csv";
inline constexpr std::string_view kReportFile = "report.html";

struct Absence {
  std::string bank;
  std::string reason;  // In words, such as "did not answer round 4 in time".
};

struct Attendance {
  std::string job;
  std::vector<std::string> took_part;
  std::vector<Absence> missing;  // A bank that dropped out on the way is in both lists.
};

/// Writes a pilot's results, with metrics from the runs' noised histograms. Each file is atomic and replaces that of
/// an interrupted attempt. report.html comes last, so a folder that has it is complete.
void write_job_folder(const std::filesystem::path& folder, const Sweep& sweep, const SweepOutcome& outcome,
                      const Attendance& attendance);

/// Where a run's model is, relative to the folder.
std::string model_path(const RunOutcome& run);

}  // namespace hanse
