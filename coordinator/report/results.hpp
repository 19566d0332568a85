// What a finished sweep found, in a simulation or a pilot. Every output is written from this.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/metrics/metrics.hpp"
#include "coordinator/job_folder.hpp"

namespace hanse {

struct RunResult {
  RunOutcome outcome;
  Evaluation evaluation;  // Here and below, its banks are those of Results::banks.
};

/// The same learner without noise.
struct Baselines {
  Evaluation pooled;
  std::vector<Evaluation> alone;  // One for each bank's own model.
};

/// Average precision on one bank's own test rows.
struct Prospect {
  double alone = 0;  // Its best effort without the others.
  double shared = 0;
  double refined = 0;  // The shared model, improved on its own rows.
};

struct Joining {
  double epsilon = 0;
  std::vector<Prospect> banks;
};

/// One way to train, over its budgets and repeats.
struct Method {
  Plan plan;
  std::vector<RunResult> runs;
  std::optional<Baselines> baselines;  // Only a simulation can have them.
  std::optional<Joining> joining;      // Likewise.
};

/// What a simulation knows about a bank's share of the rows.
struct Holding {
  std::string source;  // Which rows, where a column decided it.
  std::size_t training_rows = 0;
  std::size_t training_frauds = 0;
};

struct Bank {
  std::string name;
  std::optional<Holding> holding;
};

struct Circumstance {
  std::string name;
  std::string text;
};

struct Results {
  Origin origin = Origin::federation;
  Schema schema;
  std::vector<Circumstance> circumstances;  // Such as the job, the data file and the seed.
  std::vector<Bank> banks;
  std::vector<Absence> missing;
  std::vector<Method> methods;     // At least one, each with at least one run.
  std::vector<Spending> spending;  // Of the whole sweep.
  std::optional<Aggregation> aggregation;

  Unit unit() const { return schema.unit(); }
  const Plan& plan() const { return methods.front().plan; }
};

inline constexpr std::string_view kNotPrivate =
    "This is a simulation on data held in one place. Its figures and models are not a private release.";

inline constexpr int kResultsVersion = 1;

std::string results_json(const Results& results);
std::string results_csv(const Results& results);
std::string report_html(const Results& results);
/// The trade-off table for a terminal.
std::string trade_off_text(const Results& results);

/// Writes the models, results.json, results.csv and, last, the report.
void write_results(const std::filesystem::path& folder, const Results& results);

}  // namespace hanse
