#include "app/fit_file.hpp"

#include <nlohmann/json.hpp>

#include "app/simulation/output_folder.hpp"
#include "app/simulation/split.hpp"
#include "common/base/new_files.hpp"
#include "common/model/schema_file.hpp"
#include "participant/local/refine.hpp"

namespace hanse {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFitVersion = 1;
constexpr std::string_view kModelFile = "model.json";
constexpr std::string_view kFitFile = "fit.json";

void check(const FitJob& job) {
  check(job.options);
  if (!job.start) return;
  const Recipe& recipe = job.options.recipe;
  if (recipe.self_train || recipe.cascade || job.options.plain ||
      (recipe.sampling != Sampling::automatic && recipe.sampling != Sampling::none)) {
    fail("--start refines a model on all labelled rows: leave out --plain, --sampling, --self-train and --cascade");
  }
  if (job.correction != ModelKind::boosted && job.correction != ModelKind::logistic) {
    fail("--start adds a boosted or a logistic correction, and not {}: change --model", name_of(job.correction));
  }
  if (!job.schema.empty()) fail("--start brings its own schema: leave out --schema");
}

/// A given schema fixes the inputs. Flags may repeat what it says, and name this bank's own label.
Schema with_roles(Schema schema, const Roles& roles) {
  if (!roles.label.empty()) schema.label = roles.label;
  if (!roles.positive.empty() && match_key(roles.positive) != match_key(schema.positive)) {
    schema.positive = roles.positive;
    schema.negative.clear();
  }
  const auto listed = [](const std::vector<std::string>& names, const Column& column) {
    return std::ranges::any_of(names,
                               [&](const std::string& name) { return match_key(name) == match_key(column.name); });
  };
  for (const Column& column : schema.columns) {
    if (listed(roles.ignore, column))
      fail("the given model or schema reads '{}', so it cannot be ignored", column.name);
    if (listed(roles.categories, column) && column.kind != ColumnKind::category) {
      fail("the given model or schema does not read '{}' as a category", column.name);
    }
  }
  for (const auto& [given, fixed] : {std::pair(roles.id, schema.id),
                                     {roles.customer, schema.customer},
                                     {roles.time, schema.time},
                                     {roles.amount, schema.amount}}) {
    if (!given.empty() && match_key(given) != match_key(fixed))
      fail("the given model or schema has no such role for '{}'", given);
  }
  if ((roles.behaviour || !roles.features.empty()) && schema.features.empty()) {
    fail("the given model or schema has no features of history: leave out --behaviour and --features");
  }
  schema.validate();
  return schema;
}

Json times(Seconds seconds) { return {{"wall", seconds.wall}, {"cpu", seconds.cpu}}; }

Json fit_json(const FitJob& job, const Fitted& fitted, Seconds seconds) {
  const Recipe& recipe = job.options.recipe;
  Json json{{"version", kFitVersion},
            {"model", name_of(job.start ? job.correction : recipe.model)},
            {"sampling", name_of(recipe.sampling)},
            {"plain", job.options.plain},
            {"seed", job.options.seed},
            {"threshold", fitted.learned.threshold},
            {"seconds",
             {{"all", times(seconds)},
              {"last_fit", times(fitted.last_fit_seconds)},
              {"sampling", times(fitted.sampling_seconds)}}}};
  for (const auto& [name, value, error] : fitted.coefficients) {
    json["coefficients"].push_back({{"name", name}, {"value", value}, {"standard_error", error}});
  }
  for (const auto& [adopted, precision] : fitted.learned.iterations) {
    json["iterations"].push_back(
        {{"genuine", adopted.genuine}, {"frauds", adopted.frauds}, {"average_precision", precision}});
    json["kept_iteration"] = fitted.learned.kept;
  }
  for (const auto& [genuine, frauds] : fitted.learned.stages)
    json["stages"].push_back({{"genuine", genuine}, {"frauds", frauds}});
  return json;
}

std::string summary_of(const Learned& learned, Seconds seconds) {
  std::string text;
  if (learned.iterations.size() == 1)
    text += "No row has an empty label, so self-training had nothing to learn from.\n";
  if (learned.iterations.size() > 1) {
    text += fmt::format("Self-training kept iteration {} of {}, where 0 is the supervised model.\n", learned.kept,
                        learned.iterations.size() - 1);
  }
  if (!learned.stages.empty()) text += fmt::format("Stages in the cascade: {}.\n", learned.stages.size());
  return text + fmt::format(
                    "Fitted in {:.2f} s. Rows are flagged from a probability of {:.4g}.\n"
                    "The model holds exact statistics of these rows: it is not a private release.\n",
                    seconds.wall, learned.threshold);
}

}  // namespace

FitResult fit_model(const FitJob& job) {
  check(job);
  const std::optional<Model>& start = job.start;
  Dataset data = start || !job.schema.empty()
                     ? read_dataset(job.data, with_roles(start ? start->schema : load_schema(job.schema), job.roles))
                     : infer_dataset(job.data, job.roles);
  check_classes(data.schema, data.table);
  Random random = Random::seeded(fmt::format("labels {}", job.options.seed));
  hide_labels(data.table, job.labelled, random);
  const Stopwatch watch;
  const Fitted fitted = start ? Fitted{refine(*start, data.table, job.correction, job.options.seed).learned}
                              : fit_alone(data.schema, data.table, job.options);
  const Seconds seconds = watch.elapsed();
  Model model{data.schema, fitted.learned.scorer, fitted.learned.threshold};
  if (start) parse_model(to_text(model), "that this refinement would give");  // Each one nests its start more deeply.
  return {std::move(model), fit_json(job, fitted, seconds).dump(1, ' ', false, Json::error_handler_t::replace) + "\n",
          fmt::format("{}\n{}", data.description, summary_of(fitted.learned, seconds))};
}

std::string fit_file(const FitJob& job, const std::filesystem::path& out) {
  OutputFolder::check(out);
  for (const std::string_view name : {kModelFile, kFitFile}) {
    if (!exists(symlink_status(out / name))) continue;
    fail("{} already holds {}: move it away or choose another --out", out.string(), name);
  }
  const FitResult result = fit_model(job);
  write_new_files({{.path = out / kModelFile, .content = to_text(result.model), .owner_only = true},
                   {.path = out / kFitFile, .content = result.record, .owner_only = true}});
  return fmt::format("{}\nModel: {}\n", result.summary, absolute(out / kModelFile).string());
}

}  // namespace hanse
