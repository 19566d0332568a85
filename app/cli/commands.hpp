// Each function adds one group of commands, whose callbacks do the work and throw on failure.
#pragma once

#include <CLI/CLI.hpp>

namespace hanse::cli {

void add_audit_commands(CLI::App& app);
void add_certs_commands(CLI::App& app);
void add_pilot_commands(CLI::App& app);
void add_data_commands(CLI::App& app);
void add_export_commands(CLI::App& app);
void add_fit_command(CLI::App& app);
void add_experiment_commands(CLI::App& app);
void add_transaction_commands(CLI::App& app);
void add_simulation_commands(CLI::App& app);

}  // namespace hanse::cli
