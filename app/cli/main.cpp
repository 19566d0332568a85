#include "app/cli/main.hpp"

#include <fmt/core.h>

#include <csignal>

#include "app/cli/commands.hpp"
#include "common/base/printable.hpp"

int hanse::cli::run(int argc, const char* const* argv) try {
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then fails the write, as a full disk does, and kills nothing.
  CLI::App app("Hanse: banks train one fraud model without pooling data.", "hanse");
  app.set_version_flag("--version", HANSE_VERSION);
  app.require_subcommand(1);
  add_simulation_commands(app);
  add_certs_commands(app);
  add_pilot_commands(app);
  add_audit_commands(app);
  add_data_commands(app);
  add_fit_command(app);
  add_experiment_commands(app);
  add_transaction_commands(app);
  add_export_commands(app);
  if (argc > 1 && argv[1][0] != '-' &&
      app.get_subcommands([&](const CLI::App* command) { return command->check_name(argv[1]); }).empty()) {
    fail("'{}' is not a command: `hanse --help` lists them", argv[1]);
  }
  CLI11_PARSE(app, argc, argv);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail("cannot write the output: is the disk full?");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "hanse: %s\n", printable(error.what()).c_str());
  return 1;
}
