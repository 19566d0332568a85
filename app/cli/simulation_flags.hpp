// What every command that plays one file as several banks shares.
#pragma once

#include <CLI/CLI.hpp>

#include "app/simulation/simulation.hpp"

namespace hanse::cli {

/// The data, its split, the plan and --out.
void add_simulation_flags(CLI::App& command, const std::shared_ptr<Simulation>& simulation);

/// Shows the progress of `work` and lets a signal stop it. Then prints the text that it returns, and where the report
/// is.
void run_observed(const Simulation& simulation, const std::function<std::string(const Observer&)>& work);

}  // namespace hanse::cli
