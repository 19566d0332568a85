// Shen and Li's experiment: samplers against classifiers, and accuracy against ε for each bank's own private fit.
#pragma once

#include "app/simulation/simulation.hpp"

namespace hanse {

/// One classifier after one sampler, on the pooled training rows.
struct SamplingTrial {
  Sampling sampling = Sampling::none;
  ModelKind model = ModelKind::logistic;
  double seconds = 0;  // To sample and to fit once.
  Evaluation evaluation;
};

/// One bank's model from its own rows alone, on its own test rows.
struct OwnFit {
  std::string bank;
  std::optional<double> epsilon;  // None without noise.
  std::uint32_t repeat = 0;
  Metrics metrics;
};

struct SamplingResults {
  std::vector<Circumstance> circumstances;
  std::vector<SamplingTrial> trials;
  std::vector<OwnFit> fits;
};

/// Writes the folder `simulation.out`, whole or not at all. The plan is that of the private fits.
SamplingResults run_sampling_experiment(const Simulation& simulation, std::size_t sample_size,
                                        const Observer& observer = {});

/// Writes results.json, results.csv and the report.
void write_results(const std::filesystem::path& folder, const SamplingResults& results);
/// The samplers and classifiers, for a terminal.
std::string to_text(const SamplingResults& results);

}  // namespace hanse
