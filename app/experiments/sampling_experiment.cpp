#include "app/experiments/sampling_experiment.hpp"

#include "app/simulation/banks.hpp"
#include "app/simulation/output_folder.hpp"
#include "common/base/files.hpp"
#include "participant/baseline.hpp"
#include "participant/local/fit.hpp"
#include "participant/test_rows.hpp"

namespace hanse {
namespace {

constexpr std::array kSamplers{Sampling::none,  Sampling::uniform, Sampling::under,
                               Sampling::smote, Sampling::mvc,     Sampling::mmse};
constexpr std::array kClassifiers{ModelKind::logistic, ModelKind::svm, ModelKind::forest, ModelKind::boosted};

Table pooled_rows(const SimulatedBanks& banks) {
  Table pooled{.inputs = std::vector<std::vector<float>>(banks.schema.inputs().size())};
  const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
  for (const NamedSilo& bank : banks.silos) {
    for (const Fold fold : {Fold::train, Fold::validation}) {
      const Table& table = bank.silo->fold(fold).table;
      for (std::size_t input = 0; input < table.inputs.size(); ++input)
        append(pooled.inputs[input], table.inputs[input]);
      append(pooled.labels, table.labels);
      append(pooled.customers, table.customers);
    }
  }
  return pooled;
}

struct Bench {
  const Simulation& simulation;
  const SimulatedBanks& banks;
  const TestRows& test_rows;
  const std::filesystem::path& folder;
  const Observer& observer;

  std::vector<SamplingTrial> compare_samplers(std::size_t sample_size, std::uint64_t seed) const {
    const Table pooled = pooled_rows(banks);
    std::vector<SamplingTrial> trials;
    for (const Sampling sampling : kSamplers) {
      for (const ModelKind kind : kClassifiers) {
        observer.progress(fmt::format("Fitting {} with sampling {}", name_of(kind), name_of(sampling)));
        const bool sized = sampling == Sampling::uniform || sampling == Sampling::mvc || sampling == Sampling::mmse;
        const Fitted fitted =
            fit_alone(banks.schema, pooled, {{.model = kind, .sampling = sampling}, sized ? sample_size : 0, seed});
        const Model model{banks.schema, fitted.learned.scorer, fitted.learned.threshold, Origin::simulation};
        write_file(folder / "models" / fmt::format("{}-{}.json", name_of(sampling), name_of(kind)), to_text(model),
                   {.owner_only = true, .durable = false});
        trials.push_back(
            {sampling, kind, fitted.last_fit_seconds.wall, test_rows.evaluate(model, simulation.plan.alert_rate)});
      }
    }
    return trials;
  }

  // Each bank is a consortium of one, so its fit passes through the real gate.
  void add_own_fits(std::size_t index, std::uint64_t seed, std::vector<OwnFit>& fits) const {
    const NamedSilo& bank = banks.silos[index];
    const Plan& plan = simulation.plan;
    const auto progress = [&](const Progress& now) {
      observer.progress(fmt::format("Training privately at {}: round {}", bank.name, now.round));
    };
    const Sweep sweep{.schema = banks.schema, .plan = plan, .origin = Origin::simulation, .seed = seed};
    for (const RunOutcome& run : run_on_loopback({sweep, {bank}, simulation.seed, folder, progress}).runs) {
      fits.push_back({bank.name, run.epsilon, run.repeat, test_rows.measure(index, run.model, plan.alert_rate)});
    }
    const Model exact = train_without_noise(std::array{bank.silo.get()}, plan.recipe, seed);
    fits.push_back({.bank = bank.name, .metrics = test_rows.measure(index, exact, plan.alert_rate)});
  }
};

}  // namespace

SamplingResults run_sampling_experiment(const Simulation& simulation, std::size_t sample_size,
                                        const Observer& observer) {
  check_private(simulation.plan.recipe);
  OutputFolder::check(simulation.out);
  Random random = simulation.seed ? Random::seeded(fmt::format("sampling {}", *simulation.seed)) : Random::secret();
  SimulatedBanks banks = set_up_banks(simulation, random, observer);
  const TestRows test_rows(std::move(banks.test_rows));
  observer.progress("Starting");
  const OutputFolder out(simulation.out);
  const Bench bench{simulation, banks, test_rows, out.draft(), observer};
  SamplingResults results{banks.circumstances};
  for (std::size_t bank = 0; bank < banks.silos.size(); ++bank) bench.add_own_fits(bank, random(), results.fits);
  results.trials = bench.compare_samplers(sample_size, random());
  write_results(out.draft(), results);
  out.publish();
  return results;
}

}  // namespace hanse
