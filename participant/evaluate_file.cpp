#include "participant/evaluate_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/base/printable.hpp"
#include "common/metrics/metrics_json.hpp"
#include "participant/data/reader.hpp"
#include "participant/test_rows.hpp"

namespace hanse {
namespace {

constexpr int kEvaluationVersion = 1;

std::vector<double> labelled_scores(const std::vector<double>& column, const Table& table) {
  std::vector<double> scores;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (table.labels[row] != Label::unlabelled)
      scores.push_back(std::fmax(column[row], std::numeric_limits<double>::lowest()));
  }
  return scores;
}

}  // namespace

FileEvaluation evaluate_file(const Model& model, const DataFile& file, const EvaluateOptions& options) {
  if (!(options.alert_rate > 0 && options.alert_rate <= 1)) {
    fail("the alert rate is {}: give a share above 0 and up to 1", options.alert_rate);
  }
  Schema schema = model.schema;
  schema.id = "";  // No metric needs these, so the file need not have them unless a feature does.
  if (schema.features.empty()) schema.customer = schema.time = "";
  for (Behaviour& feature : schema.features) feature.of = feature.operand_text(schema);  // Whatever --amount says.
  if (!options.amount.empty()) schema.amount = options.amount;
  ReadOptions read;
  if (!options.compare.empty()) read.numbers = {options.compare};
  Dataset data = read_dataset(file, schema, read);

  FileEvaluation evaluation{options,
                            static_cast<std::size_t>(std::ranges::count(data.table.labels, Label::unlabelled))};
  if (evaluation.unlabelled == data.table.size()) fail("{} has no labelled rows to measure on", file.path.string());
  const auto scores = data.numbers.empty() ? std::vector<double>() : labelled_scores(data.numbers[0], data.table);
  std::vector<Table> tables;
  tables.push_back(std::move(data.table));
  const TestRows rows(std::move(tables));
  evaluation.model = rows.evaluate(model, options.alert_rate).pooled.metrics;
  if (scores.empty()) return evaluation;
  const double flagged = evaluation.model[Metric::true_positives] + evaluation.model[Metric::false_positives];
  evaluation.compared = evaluate_scores(scores, rows.frauds(0), {.flagged = flagged, .alert_rate = options.alert_rate});
  return evaluation;
}

std::string to_text(const FileEvaluation& evaluation) {
  const auto& [options, unlabelled, model, compared] = evaluation;
  const auto line = [&](std::string_view title, std::string_view own, std::string_view other) {
    return fmt::format("{:<30}{:>12}{}\n", title, own, other.empty() ? "" : fmt::format("  {:>14}", other));
  };
  const std::string rival = printable(options.compare);
  std::string text = line("", "model", rival);
  for (const Metric metric : kMetrics) {
    text +=
        line(title_of(metric), display(metric, model[metric]), compared ? display(metric, (*compared)[metric]) : "");
  }
  text += fmt::format("\nAlerts are the {:g}% of rows with the highest scores.\n", 100 * options.alert_rate);
  if (compared) text += fmt::format("From recall down, {} flags as many rows as the model.\n", rival);
  if (unlabelled > 0) text += fmt::format("{} unlabelled rows were left out.\n", unlabelled);
  return text;
}

std::string to_json_text(const FileEvaluation& evaluation) {
  nlohmann::ordered_json json{{"version", kEvaluationVersion},
                              {"alert_rate", evaluation.options.alert_rate},
                              {"unlabelled", evaluation.unlabelled},
                              {"metrics", evaluation.model}};
  if (evaluation.compared)
    json["compare"] = {{"column", evaluation.options.compare}, {"metrics", *evaluation.compared}};
  return json.dump(1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace hanse
