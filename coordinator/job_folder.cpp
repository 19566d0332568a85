#include "coordinator/job_folder.hpp"

#include <algorithm>

#include "common/metrics/noised.hpp"
#include "coordinator/report/results.hpp"

namespace hanse {
namespace {

/// A bank that left before the evaluation keeps its place, with undefined metrics.
Evaluation evaluate(const RunOutcome& run, const std::vector<std::string>& banks, double alert_rate) {
  std::vector<ScoreHistogram> histograms;
  histograms.reserve(run.test_scores.size());
  for (const BankScores& scores : run.test_scores) histograms.push_back(scores.histogram);
  Evaluation evaluation = evaluate_histograms(histograms, run.model.threshold, alert_rate);
  std::vector<Measurement> in_order;
  for (const std::string& bank : banks) {
    const std::size_t place = std::ranges::find(run.test_scores, bank, &BankScores::bank) - run.test_scores.begin();
    in_order.push_back(place < histograms.size() ? evaluation.banks[place] : Measurement{});
  }
  evaluation.banks = std::move(in_order);
  return evaluation;
}

}  // namespace

void write_job_folder(const std::filesystem::path& folder, const Sweep& sweep, const SweepOutcome& outcome,
                      const Attendance& attendance) {
  std::vector<Method> methods;
  for (Plan& plan : methods_of(sweep.plan)) methods.push_back({std::move(plan)});
  for (const RunOutcome& run : outcome.runs) {
    methods[run.method].runs.push_back({run, evaluate(run, attendance.took_part, sweep.plan.alert_rate)});
  }
  Results results{.origin = sweep.origin,
                  .schema = sweep.schema,
                  .circumstances = {{"job", attendance.job}, {"schema hash", sweep.schema.hash()}},
                  .missing = attendance.missing,
                  .methods = std::move(methods),
                  .spending = outcome.spending,
                  .aggregation = outcome.aggregation};
  for (const std::string& bank : attendance.took_part) results.banks.push_back({bank});
  write_results(folder, results);
}

std::string model_path(const RunOutcome& run) {
  return fmt::format("models/{}{}epsilon-{}-repeat-{}.json", run.method_name, run.method_name.empty() ? "" : "-",
                     run.epsilon, run.repeat);
}

}  // namespace hanse
