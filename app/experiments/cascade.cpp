// The multistage paper's experiment: the cascade against bagging, which is its first stage alone.
#include <algorithm>

#include "app/experiments/study.hpp"
#include "common/page/chart.hpp"

namespace hanse {
namespace {

constexpr std::array kCascadeMetrics{
    Metric::f1,        Metric::g_mean, Metric::roc_auc,         Metric::average_precision,
    Metric::precision, Metric::recall, Metric::false_positives, Metric::false_negatives};
constexpr std::array kMethods{"bagging", "cascade"};

using Trials = std::array<std::vector<Trial>, kMethods.size()>;

Html comparison(const Trials& trials) {
  std::vector<std::vector<Html>> rows;
  const std::size_t repeats = trials[0].size();
  for (const Metric metric : kCascadeMetrics) {
    std::array<double, 2> means{};
    int wins = 0;
    for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
      const std::array values{trials[0][repeat][metric], trials[1][repeat][metric]};
      for (const int method : {0, 1}) means[method] += values[method] / static_cast<double>(repeats);
      wins += static_cast<int>(is_count(metric) ? values[1] < values[0] : values[1] > values[0]);
    }
    rows.push_back(
        {title_of(metric), display(metric, means[0]), display(metric, means[1]), html("{} of {}", wins, repeats)});
  }
  return paragraph(
             "Means on the test rows. Each repeat draws its own validation rows and undersamples, and each "
             "threshold has the best F1 on its validation rows.") +
         table({{"Metric"}, {"Bagging", true}, {"Cascade", true}, {"Repeats where the cascade is better", true}}, rows);
}

Html first_repeat(const Trials& trials) {
  LineChart curves{"Precision against recall", {"Recall", false, 0, 1}, {"Precision", false, 0, 1}};
  for (std::size_t method = 0; method < kMethods.size(); ++method) {
    Line& line = curves.lines.emplace_back(Line{kMethods[method]});
    for (const CurvePoint& point : trials[method][0].evaluation.curve)
      line.points.push_back({point.recall, point.precision});
  }
  std::vector<std::vector<Html>> stages;
  for (const auto& [genuine, frauds] : trials[1][0].learned.stages) {
    stages.push_back({html("{}", stages.size() + 1), display(Metric::rows, genuine), display(Metric::frauds, frauds)});
  }
  return side_by_side({chart(curves), paragraph("The validation rows that reach each stage of the cascade.") +
                                          table({{"Stage"}, {"Genuine rows", true}, {"Frauds", true}}, stages)});
}

}  // namespace

void study_cascade(Study& study, std::uint32_t repeats) {
  std::string csv = "repeat,method,stages,seconds";
  for (const Metric metric : kCascadeMetrics) csv += fmt::format(",{}", name_of(metric));
  Trials trials;
  for (std::uint32_t repeat = 0; repeat < repeats; ++repeat) {
    const std::uint64_t seed = study.random()();
    for (std::size_t method = 0; method < kMethods.size(); ++method) {
      const Recipe recipe{.cascade = true, .multistage = method == 0 ? Multistage{.stages = 1} : Multistage{}};
      const std::string name = fmt::format("{},{}", repeat, kMethods[method]);
      const Trial& trial =
          trials[method].emplace_back(study.run(name, study.training(), {.recipe = recipe, .seed = seed}));
      csv += fmt::format("\n{},{},{:.3f}", name, trial.learned.stages.size(), trial.seconds);
      for (const Metric metric : kCascadeMetrics) csv += fmt::format(",{}", trial[metric]);
    }
  }
  study.publish("The multistage cascade against bagging",
                section("Accuracy", comparison(trials)) + section("The first repeat", first_repeat(trials)),
                csv + '\n');
}

}  // namespace hanse
