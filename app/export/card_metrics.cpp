// A model card's metrics, from the results of the model's run and from a test file.
#include <nlohmann/json.hpp>

#include "app/export/card_sections.hpp"
#include "common/base/files.hpp"
#include "coordinator/report/sections.hpp"
#include "participant/evaluate_file.hpp"

namespace hanse::card {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kBanksInTable = 5;

Metrics metrics_of(const Json& json) {
  Metrics metrics;
  for (const Metric metric : kMetrics) {
    const Json value = json.value(std::string(name_of(metric)), Json());
    if (!value.is_null()) metrics[metric] = value;
  }
  return metrics;
}

Measurement measurement_of(const Json& json) {
  Measurement measurement{metrics_of(json.at("metrics"))};
  if (json.contains("low")) measurement.intervals = {metrics_of(json.at("low")), metrics_of(json.at("high"))};
  return measurement;
}

Run read_run(const Json& results, const Json& json) {
  Run run{.number = json.at("run"),
          .derived = json.at("derived"),

          .method = results.at("methods").at(json.at("method").get<std::size_t>()).at("name"),
          .alert_rate = results.at("alert_rate"),
          .measurements = {{"All banks", measurement_of(json)}}};
  for (const auto& [name, text] : results.at("circumstances").items()) {
    std::string title = name;
    title[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(title[0])));
    run.circumstances.push_back({title, text.get<std::string>()});
  }
  for (const auto& [bank, own] : json.at("banks").items()) run.measurements.emplace_back(bank, measurement_of(own));
  for (const Json& absence : results.at("missing")) run.absences.emplace_back(absence.at("bank"), absence.at("reason"));
  return run;
}

Html metrics_table(std::span<const std::pair<std::string, Measurement>> columns) {
  std::vector<Heading> headings{{"Metric"}};
  for (const auto& column : columns) headings.push_back({column.first, true});
  std::vector<std::vector<Html>> rows;
  for (const Metric metric : kMetrics) {
    if (std::ranges::all_of(columns, [&](auto& column) { return std::isnan(column.second.metrics[metric]); })) continue;
    auto& row = rows.emplace_back(1, title_of(metric));
    for (const auto& column : columns) row.push_back(report::cell(column.second, metric));
  }
  return table(headings, rows);
}

Html alerts(double rate) {
  return html(
      "Alerts are the {:g}% of rows with the highest scores. From recall down, rows are flagged at the model's "
      "threshold.",
      100 * rate);
}

}  // namespace

Run find_run(const std::filesystem::path& folder, std::string_view model_text) try {
  const Json results = Json::parse(read_file(folder / kResultsJson));
  if (results.at("version") != kResultsVersion)
    fail("{} has another version: upgrade Hanse", (folder / kResultsJson).string());
  for (const Json& run : results.at("runs")) {
    const std::filesystem::path path = folder / run.at("model").get<std::string>();
    std::error_code absent;
    if (file_size(path, absent) == model_text.size() && read_file(path) == model_text) return read_run(results, run);
  }
  fail("no run in {} has this model: name the folder that it came from with --results", folder.string());
} catch (const Json::exception& error) {
  fail("cannot use {}: {}", (folder / kResultsJson).string(), error.what());
}

Html metrics_section(const Model& model, const std::optional<Run>& run, const std::optional<DataFile>& test) {
  Html content;
  if (run) {
    content += paragraph(model.origin == Origin::federation
                             ? "Estimated from noised counts of each bank's test rows, with 95% intervals."
                             : "Measured exactly on the simulation's test rows, which no model was trained on.");
    const std::span all = run->measurements;
    for (std::size_t first = 0; first < all.size(); first += kBanksInTable + 1) {
      content += metrics_table(all.subspan(first, std::min(kBanksInTable + 1, all.size() - first)));
    }
    content += small_print(alerts(run->alert_rate) + " These figures are from results.json, which is not signed.");
  }
  if (test) {
    const FileEvaluation evaluation = evaluate_file(model, *test, {});
    content += html("<h3>On {}</h3>", test->path.filename().string()) +
               notice(Tone::warning, "These are exact figures of that file's rows. No privacy guarantee covers them.") +
               metrics_table({{{"Value", {evaluation.model}}}}) + small_print(alerts(evaluation.options.alert_rate));
  }
  if (!run && !test) {
    content = paragraph(
        html("None were given. Name labelled rows that the model has not seen with {}{}.", code("--test"),
             model.origin == Origin::local ? Html() : html(", or its run's folder with {}", code("--results"))));
  }
  return section("Metrics", content);
}

}  // namespace hanse::card
