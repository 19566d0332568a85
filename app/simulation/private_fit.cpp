#include "app/simulation/private_fit.hpp"

#include "app/loopback.hpp"
#include "app/simulation/split.hpp"
#include "common/model/schema_file.hpp"
#include "participant/local/fit.hpp"

namespace hanse {
namespace {

void check_one_run(const Simulation& simulation) {
  const Plan& plan = simulation.plan;
  check_private(plan);
  if (run_count(plan) != 1) {
    fail("one model has one epsilon, kind and mechanism, and no repeats: simulate compares several");
  }
  if (!simulation.test.empty() || simulation.refine) fail("test and refine belong to simulate: leave them out");
}

std::vector<NamedSilo> silos_of(const Simulation& simulation, const Split& split, Dataset data, Random& random) {
  const Partition partition = partition_rows(split, {&data, 1}, random);
  hide_labels(data.table, simulation.labelled, random);
  std::vector<NamedSilo> silos;
  for (Table& table : deal(std::move(data.table), partition.banks[0], partition.names.size())) {
    const FoldRule rule{.key = sha256(std::to_string(random())), .test = 0};
    silos.push_back({partition.names[silos.size()], std::make_shared<Silo>(data.schema, std::move(table), rule)});
  }
  return silos;
}

}  // namespace

Model fit_privately(const Simulation& simulation, const Observer& observer) {
  check_one_run(simulation);
  const Split split(simulation.split, simulation.banks);
  ReadOptions options;
  if (!split.column.empty()) options.texts = {split.column};
  Dataset data = simulation.schema.empty() ? infer_dataset(simulation.data, simulation.roles, options)
                                           : read_dataset(simulation.data, load_schema(simulation.schema), options);
  check_classes(data.schema, data.table);
  Random random = simulation.seed ? Random::seeded(fmt::format("private fit {}", *simulation.seed)) : Random::secret();
  Loopback loopback{.sweep = {.schema = data.schema, .plan = simulation.plan, .origin = Origin::simulation},
                    .seed = simulation.seed,
                    .out = simulation.out};
  loopback.sweep.seed = random();
  loopback.banks = silos_of(simulation, split, std::move(data), random);
  loopback.progress = [&](const Progress& now) {
    observer.progress(fmt::format("Training privately: round {}", now.round));
  };
  return run_on_loopback(loopback).runs.front().model;
}

}  // namespace hanse
