// hanse experiment: one command for each paper's experiment.
#include "app/cli/commands.hpp"
#include "app/cli/simulation_flags.hpp"
#include "app/experiments/sampling_experiment.hpp"
#include "participant/local/fit.hpp"

namespace hanse::cli {
namespace {

void add_sampling(CLI::App& experiments) {
  const auto simulation = std::make_shared<Simulation>();
  const auto size = std::make_shared<std::size_t>();
  CLI::App& command = *experiments.add_subcommand(
      "sampling", "Shen and Li: samplers against classifiers, and each bank's own private fit against ε");
  add_simulation_flags(command, simulation);
  command.add_option("--sample-size", *size, "Rows that uniform, mvc and mmse draw")
      ->check(CLI::Range(std::size_t{2}, kMostSampleRows));
  command.callback([=] {
    run_observed(*simulation, [&](const Observer& observer) {
      return to_text(run_sampling_experiment(*simulation, *size, observer));
    });
  });
}

}  // namespace

void add_experiment_commands(CLI::App& app) {
  CLI::App& experiments = *app.add_subcommand("experiment", "Repeat a paper's experiment on any file");
  experiments.require_subcommand(1);
  add_sampling(experiments);
}

}  // namespace hanse::cli
