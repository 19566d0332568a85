#include "app/simulation/simulation.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>

#include "app/simulation/banks.hpp"
#include "app/simulation/joining.hpp"
#include "app/simulation/output_folder.hpp"
#include "coordinator/report/trade_off.hpp"
#include "participant/baseline.hpp"
#include "participant/test_rows.hpp"

namespace hanse {
namespace {

// Two sets of boosted trees a bank take as long as the whole default sweep.
bool is_quick_to_refine(const std::vector<NamedSilo>& banks) {
  std::size_t rows = 0;
  for (const NamedSilo& bank : banks) rows += bank.silo->fold(Fold::train).table.size();
  return rows <= 1'000'000 && rows * banks.front().silo->schema().inputs().size() <= 10'000'000;
}

/// The pooled model, then each bank's own.
std::vector<Model> train_baselines(const std::vector<NamedSilo>& banks, const Recipe& recipe, std::uint64_t seed,
                                   const Observer& observer) {
  std::vector<const Silo*> silos(banks.size());
  std::ranges::transform(banks, silos.begin(), [](const NamedSilo& bank) { return bank.silo.get(); });
  observer.progress("Training without noise: pooled");
  std::vector<Model> models{train_without_noise(silos, recipe, seed)};
  for (std::size_t bank = 0; bank < banks.size(); ++bank) {
    observer.progress(fmt::format("Training without noise: {} alone", banks[bank].name));
    models.push_back(train_without_noise({&silos[bank], 1}, recipe, seed));
  }
  return models;
}

Method evaluate_all(const Plan& plan, std::span<const RunOutcome> runs, const std::vector<Model>& baselines,
                    const TestRows& test_rows) {
  std::vector<Evaluation> evaluations(baselines.size() + runs.size());
  tbb::parallel_for(std::size_t{0}, evaluations.size(), [&](std::size_t index) {
    const Model& model = index < runs.size() ? runs[index].model : baselines[index - runs.size()];
    evaluations[index] = test_rows.evaluate(model, plan.alert_rate);
  });
  const auto pooled = evaluations.begin() + std::ssize(runs);
  Method method{.plan = plan, .baselines = Baselines{*pooled, {pooled + 1, evaluations.end()}}};
  for (std::size_t run = 0; run < runs.size(); ++run) method.runs.push_back({runs[run], evaluations[run]});
  return method;
}

}  // namespace

Results simulate(const Simulation& simulation, const Observer& observer) {
  check_private(simulation.plan);
  OutputFolder::check(simulation.out);
  Random random = simulation.seed ? Random::seeded(fmt::format("simulation {}", *simulation.seed)) : Random::secret();
  SimulatedBanks banks = set_up_banks(simulation, random, observer);
  const Sweep sweep{.schema = banks.schema, .plan = simulation.plan, .origin = Origin::simulation, .seed = random()};

  observer.progress(fmt::format("Starting {} banks", banks.silos.size()));
  const OutputFolder out(simulation.out);
  const auto progress = [&](const Progress& now) {
    observer.progress(
        fmt::format("Training privately: round {}, {} of {} runs done", now.round, now.runs_done, now.runs));
  };
  const SweepOutcome outcome = run_on_loopback(
      {.sweep = sweep, .banks = banks.silos, .seed = simulation.seed, .out = out.draft(), .progress = progress});
  const std::vector<Plan> plans = methods_of(sweep.plan);
  std::map<ModelKind, std::vector<Model>> baselines;  // They have no noise, so mechanisms share them.
  for (const Plan& plan : plans) {
    auto& models = baselines[plan.recipe.model];
    if (models.empty()) models = train_baselines(banks.silos, plan.recipe, random(), observer);
  }

  observer.progress("Measuring the models");
  const TestRows test_rows(std::move(banks.test_rows));
  Results results{.origin = sweep.origin,
                  .schema = sweep.schema,
                  .circumstances = banks.circumstances,
                  .banks = banks.banks,
                  .spending = outcome.spending,
                  .aggregation = outcome.aggregation};
  for (const Plan& plan : plans) {
    const std::size_t each = outcome.runs.size() / plans.size();
    const auto runs = std::span(outcome.runs).subspan(results.methods.size() * each, each);
    results.methods.push_back(evaluate_all(plan, runs, baselines[plan.recipe.model], test_rows));
  }
  results.circumstances.push_back(
      {"seed", simulation.seed ? std::to_string(*simulation.seed) : "none: the noise is secret"});
  if (simulation.refine.value_or(is_quick_to_refine(banks.silos))) {
    observer.progress("Refining the shared model at each bank");
    const auto score = [](const Method& method) { return TradeOff(method).featured().score(); };
    Method& method = *std::ranges::max_element(results.methods, {}, score);  // The one that the report features.
    method.joining = measure_joining(method, banks.silos, std::span(baselines[method.plan.recipe.model]).subspan(1),
                                     test_rows, random());
  }
  observer.progress("Writing the report");
  write_results(out.draft(), results);
  out.publish();
  return results;
}

}  // namespace hanse
