#include "app/experiments/study.hpp"

#include "app/simulation/output_folder.hpp"
#include "common/base/new_files.hpp"
#include "common/base/stopwatch.hpp"

namespace hanse {
namespace {

std::filesystem::path checked(std::filesystem::path out) {
  OutputFolder::check(out);
  return out;
}

}  // namespace

Study::Study(const Simulation& simulation, const Observer& observer)
    : out_(checked(simulation.out)),
      observer_(observer),
      random_(Random::seeded(fmt::format("study {}", simulation.seed.value_or(0)))),
      rows_(pool_rows(simulation, random_, observer)),
      test_({std::move(rows_.test)}) {}

Trial Study::run(const std::string& name, const Table& training, const FitOptions& options) const {
  observer_.progress(name);
  const Stopwatch watch;
  Learned learned = fit_alone(rows_.schema, training, options).learned;
  const double seconds = watch.elapsed().wall;
  // A trial is kept for its history, and a forest is large.
  const Model model{rows_.schema, std::exchange(learned.scorer, {}), learned.threshold};
  return {std::move(learned), test_.evaluate(model, Plan().alert_rate), seconds};
}

void Study::publish(const std::string& title, const Html& body, const std::string& csv) const {
  std::vector<Fact> facts;
  facts.reserve(rows_.circumstances.size());
  for (const auto& [name, value] : rows_.circumstances) facts.push_back({name, value});
  const Page page{title, "From exact rows held in one place. It is not a private release.",
                  body + section("Data", fact_list(facts))};
  write_new_files({{.path = out_ / kResultsCsv, .content = csv, .owner_only = true},
                   {.path = out_ / kReportFile, .content = render(page), .owner_only = true}});
}

}  // namespace hanse
