// hanse fit.
#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/data_flags.hpp"
#include "app/cli/plan_flags.hpp"
#include "app/fit_settings.hpp"

namespace hanse::cli {
namespace {

void add_recipe_flags(CLI::App& command, Plan& plan) {
  for (const Setting& setting : plan_settings()) {
    if (std::ranges::contains(kLocalSettings, setting.name)) add_plan_flag(command, setting, plan);
  }
  command.get_option("--model")->description(fmt::format("The kind of model: {}", fmt::join(kNames<ModelKind>, ", ")));
  command.get_option("--sampling")->default_str("none");
}

}  // namespace

void add_fit_command(CLI::App& app) {
  const auto job = std::make_shared<FitJob>();
  const auto plan = std::make_shared<Plan>();
  const auto out = std::make_shared<std::filesystem::path>();
  CLI::App& command = *app.add_subcommand("fit", "Train one bank's own model, without noise");
  command.add_option("data", job->data.path, kDataHelp)->required();
  command.add_option("--out", *out, "The folder for model.json and fit.json");
  add_recipe_flags(command, *plan);
  command.add_option("--sample-size", job->options.sample_size, "Rows to draw, or for smote to make")
      ->check(CLI::Range(std::size_t{2}, kMostSampleRows));
  command.add_option_function<std::string>(
      "--start", [job](const std::string& path) { job->start = load_model(path); },
      "A model to refine: --model is then boosted (default) or logistic");
  command.add_flag("--plain", job->options.plain,
                   "Read each number as it is, and give a logistic regression's coefficients");
  command.add_option("--seed", job->options.seed, "Of the validation rows and of each sample")->capture_default_str();
  command.add_option("--labelled", job->labelled, "Hide all but this share of the labels, for an experiment");
  add_role_flags(command, job->roles);
  command.add_option("--schema", job->schema, "A schema file, in place of inference");
  add_format_flags(command, job->data.format);
  add_mapping_flag(command, job->data.mapping);
  command.callback([job, plan, out, &command] {
    job->options.recipe = plan->recipe;
    if (command.count("--model") > 0) job->correction = plan->recipe.model;
    fmt::print("{}", fit_file(*job, *out));
  });
}

}  // namespace hanse::cli
