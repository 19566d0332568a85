// What every paper's experiment starts from and ends with: one file's rows in one place, and one report.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/simulation/banks.hpp"
#include "common/page/page.hpp"
#include "participant/local/fit.hpp"
#include "participant/test_rows.hpp"

namespace hanse {

/// One fit, measured on the test rows.
struct Trial {
  Learned learned;
  Evaluation evaluation;
  double seconds = 0;

  double operator[](Metric metric) const { return evaluation.pooled.metrics[metric]; }
};

class Study {
 public:
  /// Of the simulation it uses the data, the test rows, the seed and the folder.
  Study(const Simulation& simulation, const Observer& observer);

  const Table& training() const { return rows_.training; }
  Random& random() { return random_; }
  Trial run(const std::string& name, const Table& training, const FitOptions& options) const;
  /// Writes report.html and results.csv.
  void publish(const std::string& title, const Html& body, const std::string& csv) const;

 private:
  std::filesystem::path out_;
  Observer observer_;
  Random random_;
  PooledRows rows_;
  TestRows test_;
};

/// van Son's tables and curves. The grid runs for `grid_models`, at 20% labels.
void study_self_training(Study& study, std::span<const ModelKind> models, std::span<const ModelKind> grid_models);
/// The multistage cascade against its bagging baseline.
void study_cascade(Study& study, std::uint32_t repeats);

}  // namespace hanse
