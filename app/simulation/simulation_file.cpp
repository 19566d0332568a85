// A simulation's settings from a TOML file.
#include "app/simulation/simulation.hpp"
#include "common/learn/plan_file.hpp"

namespace hanse {

Simulation read_simulation_file(const std::filesystem::path& path) {
  const Settings file = Settings::load(path);
  Simulation simulation{.data = {.format = read_csv_format(file), .mapping = read_mapping(file.table("mapping"))},
                        .roles = read_roles(file)};
  file.read("data", simulation.data.path);
  file.read("schema", simulation.schema);
  file.read("test", simulation.test);
  file.read("split", simulation.split);
  file.read("banks", simulation.banks);
  file.read("seed", simulation.seed);
  file.read("labelled", simulation.labelled);
  file.read("refine", simulation.refine);
  file.read("out", simulation.out);
  read_plan(file, simulation.plan);
  file.finish();
  return simulation;
}

}  // namespace hanse
