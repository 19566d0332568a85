#include <fmt/core.h>

#include <csignal>

#include "app/cli/commands.hpp"

int main(int argc, char** argv) try {
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then fails the write, as a full disk does, and kills nothing.
  CLI::App app("Hanse: banks train one fraud model without pooling data.", "hanse");
  app.set_version_flag("--version", HANSE_VERSION);
  app.require_subcommand(1);
  hanse::cli::add_simulation_commands(app);
  hanse::cli::add_certs_commands(app);
  hanse::cli::add_pilot_commands(app);
  hanse::cli::add_audit_commands(app);
  hanse::cli::add_data_commands(app);
  hanse::cli::add_fit_command(app);
  hanse::cli::add_experiment_commands(app);
  hanse::cli::add_transaction_commands(app);
  CLI11_PARSE(app, argc, argv);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "hanse: %s\n", error.what());
  return 1;
}
