// The results for programs and spreadsheets, and the folder that holds them.
#include <nlohmann/json.hpp>

#include "common/base/csv_output.hpp"
#include "common/base/files.hpp"
#include "common/metrics/metrics_json.hpp"
#include "coordinator/report/trade_off.hpp"

namespace hanse {
namespace {

using Json = nlohmann::ordered_json;

Json cost_json(std::span<const Spending> spending, const Plan& plan) {
  const Bill bill(spending, plan.recipe.delta);
  Json json{{"epsilon", bill.epsilon}, {"delta", bill.delta}, {"queries", spending.size()}};
  for (std::size_t fold = 0; fold < bill.folds.size(); ++fold) json["folds"][kNames<Fold>[fold]] = bill.folds[fold];
  return json;
}

Json evaluation_json(const Evaluation& evaluation, const Results& results) {
  Json json = evaluation.pooled;
  for (std::size_t bank = 0; bank < results.banks.size(); ++bank) {
    json["banks"][results.banks[bank].name] = evaluation.banks.at(bank);
  }
  return json;
}

Json run_json(const RunResult& run, std::size_t method, const Results& results) {
  const RunOutcome& outcome = run.outcome;
  const Plan& plan = results.methods[method].plan;
  Json json{{"epsilon", outcome.epsilon},
            {"repeat", outcome.repeat},
            {"model", model_path(outcome)},
            {"method", method},
            {"model_kind", name_of(plan.recipe.model)},
            {"mechanism", name_of(plan.recipe.mechanism)},
            {"run", outcome.run},
            {"derived", outcome.derived},
            {"threshold", outcome.model.threshold},
            {"cost", cost_json(outcome.spending, plan)}};
  json.update(evaluation_json(run.evaluation, results));
  return json;
}

Json method_json(const Method& method, const Results& results) {
  Json json{{"name", describe(method.plan.recipe)}};
  for (const Setting& setting : plan_settings()) json["settings"][setting.name] = setting.get(method.plan);
  if (!method.baselines) return json;
  const TradeOff trade_off(method);
  json["sufficient_epsilon"] = trade_off.sufficient ? Json(trade_off.featured().epsilon) : Json();
  json["pooled"] = evaluation_json(method.baselines->pooled, results);
  for (std::size_t bank = 0; bank < results.banks.size(); ++bank) {
    const Evaluation& alone = method.baselines->alone.at(bank);
    json["alone"][results.banks[bank].name] = {{"metrics", alone.pooled.metrics},
                                               {"own_rows", alone.banks.at(bank).metrics}};
  }
  if (!method.joining) return json;
  json["joining"] = {{"epsilon", method.joining->epsilon}, {"metric", name_of(kHeadline)}};
  for (std::size_t bank = 0; bank < results.banks.size(); ++bank) {
    const auto [alone, shared, refined] = method.joining->banks.at(bank);
    json["joining"]["banks"][results.banks[bank].name] = {{"alone", alone}, {"shared", shared}, {"refined", refined}};
  }
  return json;
}

Json bank_json(const Bank& bank) {
  Json json{{"name", bank.name}};
  if (!bank.holding) return json;
  json["source"] = bank.holding->source;
  json["training_rows"] = bank.holding->training_rows;
  json["training_frauds"] = bank.holding->training_frauds;
  return json;
}

std::string metric_cells(const Metrics& metrics) {
  std::string cells;
  for (const Metric metric : kMetrics) cells += std::isnan(metrics[metric]) ? "," : fmt::format(",{}", metrics[metric]);
  return cells;
}

std::string csv_header(bool with_intervals) {
  std::string header = "origin,method,training,trained_at,epsilon,repeat,derived,model,tested_at";
  for (const std::string_view suffix : {"", "_low", "_high"}) {
    if (!suffix.empty() && !with_intervals) break;
    for (const Metric metric : kMetrics) header += fmt::format(",{}{}", name_of(metric), suffix);
  }
  return header + "\n";
}

}  // namespace

std::string results_json(const Results& results) {
  Json json{{"version", kResultsVersion}, {"origin", name_of(results.origin)}};
  if (results.origin != Origin::federation) json["notice"] = kNotPrivate;
  for (const auto& [name, text] : results.circumstances) json["circumstances"][name] = text;
  json["unit"] = name_of(results.unit());
  json["alert_rate"] = results.plan().alert_rate;
  json["cost"] = cost_json(results.spending, results.plan());
  if (const auto& masked = results.aggregation) {
    json["secure_aggregation"] = {{"banks", masked->banks}, {"honest", masked->honest}, {"retries", masked->retries}};
  }
  for (const Bank& bank : results.banks) json["banks"].push_back(bank_json(bank));
  json["missing"] = Json::array();
  for (const auto& [bank, reason] : results.missing) json["missing"].push_back({{"bank", bank}, {"reason", reason}});
  for (const Method& method : results.methods) json["methods"].push_back(method_json(method, results));
  for (std::size_t method = 0; method < results.methods.size(); ++method) {
    for (const RunResult& run : results.methods[method].runs) json["runs"].push_back(run_json(run, method, results));
  }
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string results_csv(const Results& results) {
  const bool with_intervals = results.origin == Origin::federation;
  std::string csv = csv_header(with_intervals);
  for (const Method& method : results.methods) {
    const auto add_line = [&](const std::string& training, const std::string& tested_at, const Measurement& estimate) {
      csv += fmt::format("{},{},{},{}{}", name_of(results.origin), csv_cell(describe(method.plan.recipe)), training,
                         csv_cell(tested_at), metric_cells(estimate.metrics));
      const Intervals intervals = estimate.intervals.value_or(Intervals{});
      csv += with_intervals ? metric_cells(intervals.low) + metric_cells(intervals.high) + "\n" : "\n";
    };
    const auto add_lines = [&](const std::string& training, const Evaluation& evaluation) {
      add_line(training, "all banks", evaluation.pooled);
      for (std::size_t bank = 0; bank < results.banks.size(); ++bank) {
        add_line(training, results.banks[bank].name, evaluation.banks.at(bank));
      }
    };
    for (const auto& [run, evaluation] : method.runs) {
      add_lines(fmt::format("private,all banks,{},{},{},{}", run.epsilon, run.repeat, run.derived, model_path(run)),
                evaluation);
    }
    if (!method.baselines) continue;
    add_lines("pooled,all banks,,,,", method.baselines->pooled);
    for (std::size_t bank = 0; bank < results.banks.size(); ++bank) {
      const Evaluation& alone = method.baselines->alone.at(bank);
      const std::string training = fmt::format("alone,{},,,,", csv_cell(results.banks[bank].name));
      add_line(training, "all banks", alone.pooled);
      add_line(training, results.banks[bank].name, alone.banks.at(bank));
      if (!method.joining) continue;
      const Prospect& prospect = method.joining->banks.at(bank);
      const std::string epsilon = fmt::format("{}", method.joining->epsilon);
      for (const auto& [kind, value, at] : {std::tuple("best alone", prospect.alone, std::string()),
                                            {"typical shared", prospect.shared, epsilon},
                                            {"refined", prospect.refined, epsilon}}) {
        Measurement measured;
        measured.metrics[kHeadline] = value;
        const std::string& name = results.banks[bank].name;
        add_line(fmt::format("{},{},{},,,", kind, csv_cell(name), at), name, measured);
      }
    }
  }
  return csv;
}

void write_results(const std::filesystem::path& folder, const Results& results) {
  // A pilot's results cost budget that cannot be spent again. A simulation can be repeated.
  const WriteOptions options{.replace = true, .durable = results.origin == Origin::federation};
  for (const Method& method : results.methods) {
    for (const RunResult& run : method.runs) {
      write_file(folder / model_path(run.outcome), to_text(run.outcome.model), options);
    }
  }
  write_file(folder / kResultsJson, results_json(results), options);
  write_file(folder / kResultsCsv, results_csv(results), options);
  write_file(folder / kReportFile, report_html(results), options);
}

}  // namespace hanse
