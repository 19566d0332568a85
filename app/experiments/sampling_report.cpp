// The sampling experiment's report, and its results for programs and spreadsheets.
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "app/experiments/sampling_experiment.hpp"
#include "common/base/csv_output.hpp"
#include "common/base/files.hpp"
#include "common/metrics/metrics_json.hpp"
#include "common/page/chart.hpp"

namespace hanse {
namespace {

constexpr int kVersion = 1;
constexpr std::array kShown{Metric::average_precision, Metric::roc_auc,         Metric::accuracy,
                            Metric::true_positives,    Metric::false_positives, Metric::false_negatives,
                            Metric::true_negatives};

template <class Series>
Series& named(std::vector<Series>& all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Series::name);
  return found != all.end() ? *found : all.emplace_back(Series{.name = std::string(name)});
}

Html samplers_section(const SamplingResults& results) {
  BarChart scores{.title = "Average precision", .y = {.label = "Average precision"}};
  BarChart times{.title = "Time to sample and fit", .y = {.label = "Seconds"}};
  LineChart curves{
      .title = "ROC of logistic regression", .x = {.label = "False positive rate"}, .y = {.label = "Recall"}};
  std::vector<Heading> headings{{"Sampling"}, {"Classifier"}, {"Seconds", true}};
  for (const Metric metric : kShown) headings.push_back({title_of(metric), true});
  std::vector<std::vector<Html>> rows;
  for (const auto& [sampling, model, seconds, evaluation] : results.trials) {
    named(scores.bars, name_of(model)).values.push_back(evaluation.pooled.metrics[Metric::average_precision]);
    named(times.bars, name_of(model)).values.push_back(seconds);
    rows.push_back({name_of(sampling), name_of(model), html("{:.3f}", seconds)});
    for (const Metric metric : kShown) rows.back().emplace_back(display(metric, evaluation.pooled.metrics[metric]));
    if (model != ModelKind::logistic) continue;
    scores.groups.emplace_back(name_of(sampling));
    Line& curve = named(curves.lines, name_of(sampling));
    for (const CurvePoint& point : evaluation.curve) curve.points.push_back({point.false_positive_rate, point.recall});
  }
  times.groups = scores.groups;
  const double nothing = results.trials.front().evaluation.pooled.metrics[Metric::accuracy_flagging_nothing];
  return section(
      "Samplers against classifiers",
      paragraph(html("Each model is fitted without noise on all banks' training rows, and tested at the true "
                     "fraud rate. Flagging nothing has an accuracy of {}, so judge by average precision.",
                     display(Metric::accuracy, nothing))) +
          side_by_side({chart(scores), chart(times)}) + table(headings, rows) + chart(curves));
}

/// Each bank's mean and range over the repeats, and a dashed level for its fit without noise.
Html epsilon_chart(const SamplingResults& results, Metric metric) {
  LineChart plot{.title = fmt::format("{} against ε", title_of(metric)),
                 .x = {.label = "ε", .logarithmic = true},
                 .y = {.label = std::string(title_of(metric))}};
  std::map<double, std::vector<double>> repeats;
  for (const OwnFit& fit : results.fits) {
    const double value = fit.metrics[metric];
    if (std::isnan(value)) continue;
    if (fit.epsilon) {
      repeats[*fit.epsilon].push_back(value);
      continue;
    }
    const int colour = static_cast<int>(plot.lines.size() / 2);
    Line noised{fit.bank, {}, Stroke::marked, colour};
    Line exact{fit.bank + " without noise", {}, Stroke::dashed, colour};
    plot.x.ticks.clear();
    for (const auto& [epsilon, values] : std::exchange(repeats, {})) {
      const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
      noised.points.push_back({epsilon, mean, std::ranges::min(values), std::ranges::max(values)});
      exact.points.push_back({epsilon, value});
      plot.x.ticks.push_back(epsilon);
    }
    plot.lines.insert(plot.lines.end(), {noised, exact});
  }
  return chart(plot);
}

std::string report_of(const SamplingResults& results) {
  std::vector<Fact> facts;
  facts.reserve(results.circumstances.size());
  for (const auto& [name, text] : results.circumstances) facts.push_back({name, text});
  return render(
      {.title = "Sampling and privacy",
       .subtitle = "Shen and Li's experiment",
       .body =
           notice(Tone::warning, kNotPrivate) + samplers_section(results) +
           section("Each bank's own private fit",
                   paragraph("Each bank trains privately on its own rows alone, and is tested on its own. "
                             "Bands span the repeats.") +
                       epsilon_chart(results, Metric::accuracy) + epsilon_chart(results, Metric::average_precision)) +
           section("How this was run", fact_list(facts))});
}

std::string json_of(const SamplingResults& results) {
  using Json = nlohmann::ordered_json;
  Json json{{"version", kVersion}, {"notice", kNotPrivate}};
  for (const auto& [name, text] : results.circumstances) json["circumstances"][name] = text;
  for (const auto& [sampling, model, seconds, evaluation] : results.trials) {
    json["trials"].push_back({{"sampling", name_of(sampling)},
                              {"model", name_of(model)},
                              {"seconds", seconds},
                              {"metrics", evaluation.pooled.metrics}});
  }
  for (const auto& [bank, epsilon, repeat, metrics] : results.fits) {
    json["own_fits"].push_back(
        {{"bank", bank}, {"epsilon", epsilon ? Json(*epsilon) : Json()}, {"repeat", repeat}, {"metrics", metrics}});
  }
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string csv_of(const SamplingResults& results) {
  std::string csv = "sampling,model,seconds,bank,epsilon,repeat";
  for (const Metric metric : kShown) csv += fmt::format(",{}", name_of(metric));
  const auto add_line = [&](const std::string& start, const Metrics& metrics) {
    csv += "\n" + start;
    for (const Metric metric : kShown) csv += std::isnan(metrics[metric]) ? "," : fmt::format(",{}", metrics[metric]);
  };
  for (const auto& [sampling, model, seconds, evaluation] : results.trials) {
    add_line(fmt::format("{},{},{},,,", name_of(sampling), name_of(model), seconds), evaluation.pooled.metrics);
  }
  for (const auto& [bank, epsilon, repeat, metrics] : results.fits) {
    add_line(fmt::format(",,,{},{},{}", csv_cell(bank), epsilon ? fmt::format("{}", *epsilon) : "", repeat), metrics);
  }
  return csv + "\n";
}

}  // namespace

void write_results(const std::filesystem::path& folder, const SamplingResults& results) {
  write_file(folder / kResultsJson, json_of(results), {.durable = false});
  write_file(folder / kResultsCsv, csv_of(results), {.durable = false});
  write_file(folder / kReportFile, report_of(results), {.durable = false});
}

std::string to_text(const SamplingResults& results) {
  std::string text =
      fmt::format("{:<10}{:<12}{:>10}{:>20}\n", "sampling", "classifier", "seconds", "average precision");
  for (const auto& [sampling, model, seconds, evaluation] : results.trials) {
    text += fmt::format("{:<10}{:<12}{:>10.3f}{:>20.3f}\n", name_of(sampling), name_of(model), seconds,
                        evaluation.pooled.metrics[Metric::average_precision]);
  }
  return text;
}

}  // namespace hanse
