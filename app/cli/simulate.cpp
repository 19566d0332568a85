// hanse simulate, sample and evaluate.
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "app/cli/commands.hpp"
#include "app/cli/data_flags.hpp"
#include "app/cli/plan_flags.hpp"
#include "app/cli/simulation_flags.hpp"
#include "app/simulation/sample.hpp"
#include "app/simulation/simulation.hpp"
#include "participant/evaluate_file.hpp"

namespace hanse::cli {
namespace {

std::atomic<int> caught_signal = 0;

/// Once files are being written, a signal asks the simulation to stop and clean up. A second one kills it.
void catch_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto note = [](int caught) {
      caught_signal = caught;
      std::signal(caught, SIG_DFL);
    };
    if (std::signal(number, note) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace

void run_observed(const Simulation& simulation, const std::function<std::string(const Observer&)>& work) {
  const char* const erase = isatty(STDERR_FILENO) == 1 ? "\r\033[K" : "";
  bool started = false;
  const auto data_read = [](const std::string& description) {
    fmt::print("{}\n", description);
    std::fflush(stdout);
  };
  const auto progress = [&](const std::string& stage) {
    if (caught_signal != 0) fail("interrupted");
    if (!std::exchange(started, true)) catch_signals();
    fmt::print(stderr, "{}{}{}", erase, stage, *erase == 0 ? "\n" : "");
  };
  try {
    const std::string text = work({data_read, progress});
    std::fputs(erase, stderr);
    fmt::print("{}{}\n\nReport: {}\n", text, kNotPrivate, absolute(simulation.out / kReportFile).string());
  } catch (const std::exception&) {
    std::fputs(erase, stderr);
    if (caught_signal != 0) std::raise(caught_signal);
    throw;
  }
}

void add_simulation_flags(CLI::App& command, const std::shared_ptr<Simulation>& simulation) {
  // Options are applied in this order, so the flags below override the file.
  command.add_option_function<std::string>(
      "--job", [=](const std::string& path) { *simulation = read_simulation_file(path); },
      "A TOML file with any of these settings");
  command.add_option("data", simulation->data.path,
                     "A CSV or Parquet file, or a folder of them (default: generated transactions)");
  command.add_option("--out", simulation->out, "The folder for the results");
  add_role_flags(command, simulation->roles);
  command.add_option("--schema", simulation->schema, "A schema file, in place of inference and the flags for columns");
  command.add_option("--test", simulation->test,
                     "A CSV or Parquet file, or a folder of them, with test rows (default: 30% are held out)");
  command.add_option("--banks", simulation->banks, "How many banks (default: 3, or one for each value of by:COL)");
  command.add_option("--split", simulation->split, "random, uneven or by:COL (default: random)");
  command.add_option("--seed", simulation->seed, "Repeat a simulation exactly (default: secret noise)");
  command.add_option("--labelled", simulation->labelled, "Hide all but this share of the training labels");
  for (const Setting& setting : plan_settings()) add_plan_flag(command, setting, simulation->plan);
  add_format_flags(command, simulation->data.format);
  add_mapping_flag(command, simulation->data.mapping);
}

namespace {

void add_simulate(CLI::App& app) {
  const auto simulation = std::make_shared<Simulation>();
  auto& command = *app.add_subcommand("simulate", "Play one file as several banks, and report what each ε costs");
  add_simulation_flags(command, simulation);
  command.add_flag_function(
      "--refine,!--no-refine", [=](std::int64_t count) { simulation->refine = count > 0; },
      "Refine the shared model at each bank (default: up to a million training rows and ten million cells)");
  command.callback([=] {
    run_observed(*simulation,
                 [&](const Observer& observer) { return trade_off_text(simulate(*simulation, observer)); });
  });
}

void add_sample(CLI::App& app) {
  const auto folder = std::make_shared<std::string>();
  auto& command = *app.add_subcommand("sample", "Write generated transactions: a CSV file for each bank, and a schema");
  command.add_option("--out", *folder, "The folder for the files")->required();
  command.callback([=] {
    write_sample(*folder);
    fmt::print("Wrote schema.toml and each bank's transactions to {}\n", *folder);
  });
}

void add_evaluate(CLI::App& app) {
  struct Flags {
    std::string model;
    DataFile data;
    EvaluateOptions options;
    bool json = false;
  };
  const auto flags = std::make_shared<Flags>();
  auto& command = *app.add_subcommand("evaluate", "Measure a model on labelled rows");
  command.add_option("model", flags->model, "A model file")->required();
  command
      .add_option("data", flags->data.path,
                  "A CSV or Parquet file, or a folder of them, with the model's columns and label")
      ->required();
  command.add_option("--compare", flags->options.compare, "A column with today's score, higher for more suspicious");
  command.add_option("--amount", flags->options.amount, "The amount column (default: the model's)");
  command.add_option("--alert-rate", flags->options.alert_rate, "The share of rows that can be reviewed")
      ->capture_default_str();
  command.add_flag("--json", flags->json, "Print JSON");
  add_format_flags(command, flags->data.format);
  add_mapping_flag(command, flags->data.mapping);
  command.callback([=] {
    const FileEvaluation evaluation = evaluate_file(load_model(flags->model), flags->data, flags->options);
    fmt::print("{}", flags->json ? to_json_text(evaluation) : to_text(evaluation));
  });
}

}  // namespace

void add_simulation_commands(CLI::App& app) {
  add_simulate(app);
  add_sample(app);
  add_evaluate(app);
}

}  // namespace hanse::cli
