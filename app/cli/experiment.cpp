// hanse experiment: one command for each paper's experiment.
#include "app/cli/commands.hpp"
#include "app/cli/data_flags.hpp"
#include "app/cli/simulation_flags.hpp"
#include "app/experiments/sampling_experiment.hpp"
#include "app/experiments/study.hpp"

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

/// A subcommand with the flags that name a study's data, whose callback runs `work`.
CLI::App& add_study(CLI::App& parent, const std::string& name, const std::string& help,
                    const std::function<void(Study&)>& work) {
  const auto input = std::make_shared<Simulation>();
  CLI::App& command = *parent.add_subcommand(name, help);
  command.add_option("data", input->data.path,
                     "A CSV or Parquet file, or a folder of them (default: generated transactions)");
  command.add_option("--out", input->out, "The folder for report.html and results.csv");
  command.add_option("--test", input->test,
                     "A CSV or Parquet file, or a folder of them, with test rows (default: 30% are held out)");
  command.add_option("--seed", input->seed, "Of every random choice (default: 0)");
  add_role_flags(command, input->roles);
  command.add_option("--schema", input->schema, "A schema file, in place of inference and the flags above");
  add_format_flags(command, input->data.format);
  add_mapping_flag(command, input->data.mapping);
  return *command.callback([=] {
    const auto say = [](const std::string& text) { fmt::print(stderr, "{}\n", text); };
    Study study(*input, {say, say});
    work(study);
    fmt::print("Report: {}\n", absolute(input->out / kReportFile).string());
  });
}

void add_models_flag(CLI::App& command, const std::string& flag, std::vector<ModelKind>& models,
                     const std::string& help) {
  std::string usual;
  for (const ModelKind model : models) usual.append(usual.empty() ? "" : ",").append(name_of(model));
  const auto set = [&models, flag](const std::vector<std::string>& names) {
    models.clear();
    for (const std::string& name : names) models.push_back(parse_name<ModelKind>(name, flag));
  };
  command.add_option_function<std::vector<std::string>>(flag, set, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->default_str(usual);
}

void add_self_training(CLI::App& parent) {
  using enum ModelKind;
  const auto models = std::make_shared<std::vector<ModelKind>>(std::vector{logistic, lda, qda, forest, svm});
  const auto grid = std::make_shared<std::vector<ModelKind>>(1, lda);
  CLI::App& command = add_study(parent, "self-training", "Self-training at 30, 20 and 10% of the labels (van Son)",
                                [=](Study& study) { study_self_training(study, *models, *grid); });
  add_models_flag(command, "--models", *models, "The classifiers in the tables");
  add_models_flag(command, "--grid", *grid, "The classifiers that also run the grid of 30 settings");
}

void add_cascade(CLI::App& parent) {
  const auto repeats = std::make_shared<std::uint32_t>(3);
  add_study(parent, "cascade", "The multistage cascade against bagging",
            [=](Study& study) { study_cascade(study, *repeats); })
      .add_option("--repeats", *repeats, "Fits of each method")
      ->check(CLI::Range(1, static_cast<int>(kMostRuns)))
      ->capture_default_str();
}

}  // namespace

void add_experiment_commands(CLI::App& app) {
  CLI::App& experiments = *app.add_subcommand("experiment", "Repeat a paper's experiment on any file");
  experiments.require_subcommand(1);
  add_sampling(experiments);
  add_self_training(experiments);
  add_cascade(experiments);
}

}  // namespace hanse::cli
