#include "app/fit_settings.hpp"

#include <algorithm>

#include "common/learn/plan_file.hpp"

namespace hanse {
namespace {

Recipe read_local_recipe(const Settings& file) {
  for (const std::string& key : file.keys()) {
    std::string name = key;
    std::ranges::replace(name, '_', '-');
    if (std::ranges::count(plan_settings(), name, &Setting::name) > std::ranges::count(kLocalSettings, name)) {
      file.reject(key, "has no meaning for a bank alone, which adds no noise: remove it");
    }
  }
  Plan plan;
  read_plan(file, plan);
  return plan.recipe;
}

}  // namespace

FitJob read_fit_settings(const std::filesystem::path& path) {
  const Settings file = Settings::load(path);
  FitJob job{.data = {.format = read_csv_format(file), .mapping = read_mapping(file.table("mapping"))},
             .roles = read_roles(file)};
  job.options.recipe = read_local_recipe(file);
  if (std::ranges::contains(file.keys(), "model")) job.correction = job.options.recipe.model;
  if (const auto size = file.find<std::size_t>("sample_size")) {
    if (*size < 2 || *size > kMostSampleRows)
      file.reject("sample_size", fmt::format("must be 2 to {}", kMostSampleRows));
    job.options.sample_size = *size;
  }
  file.read("seed", job.options.seed);
  file.read("plain", job.options.plain);
  file.read("labelled", job.labelled);
  file.read("schema", job.schema);
  file.finish();
  return job;
}

}  // namespace hanse
