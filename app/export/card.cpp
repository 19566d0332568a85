#include "app/export/card.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/export/card_sections.hpp"
#include "common/base/digest.hpp"
#include "common/explain/effects.hpp"
#include "coordinator/report/results.hpp"

namespace hanse {
namespace {

using namespace card;
using Table = std::vector<std::vector<Html>>;

std::string form_of(const Scorer& scorer) {
  const auto forms_of = [](const std::vector<Scorer>& parts) {
    std::vector<std::string> forms(parts.size());
    std::ranges::transform(parts, forms.begin(), form_of);
    constexpr std::size_t kMostListed = 8;
    if (parts.size() > kMostListed) return fmt::format("{} models", parts.size());
    return fmt::format("({})", fmt::join(forms, "; "));
  };
  return std::visit(
      [&]<class Form>(const Form& form) {
        if constexpr (std::same_as<Form, Additive>) {
          return fmt::format("a scorecard of {} terms", form.terms.size());
        } else if constexpr (std::same_as<Form, Quadratic>) {
          return fmt::format("a quadratic form in {} features", form.features.size());
        } else if constexpr (std::same_as<Form, Trees>) {
          return fmt::format(fmt::runtime(form.shares ? "a forest of {} trees" : "{} trees"), form.trees.size());
        } else {
          if (form.parts.size() == 1) return form_of(form.parts[0]);
          return (std::same_as<Form, Sum>       ? "a sum of "
                  : std::same_as<Form, Average> ? "a mean of "
                                                : "a cascade of ") +
                 forms_of(form.parts);
        }
      },
      scorer.form);
}

Html identity_section(const Model& model, const std::string& digest, const std::optional<Run>& run) {
  static constexpr std::array kOrigins{"A private job across banks", "A simulation",
                                       "One bank's own fit, without noise"};
  std::vector<Fact> facts{
      {"Predicts", html("The probability that {} is {}", model.schema.label, model.schema.fraud_text())},
      {"Flags", html("Rows with a probability of at least {:.4g}", model.threshold)},
      {"Made by", kOrigins.at(std::to_underlying(model.origin)), run ? run->method : ""},
      {"Form", form_of(model.scorer)},
      {"SHA-256", code(digest)}};
  if (run) facts.insert(facts.end(), run->circumstances.begin(), run->circumstances.end());
  return section("The model", fact_list(facts));
}

Html participants_section(const Model& model, const Audit& audit, const std::optional<Run>& run) {
  if (model.banks.empty()) return section("Participants", paragraph("Only the bank that fitted it."));
  Table rows;
  for (const std::string& bank : model.banks) {
    rows.push_back({bank, std::ranges::contains(audit.banks, bank) ? badge(Tone::good, "intact, and names this model")
                                                                   : badge(Tone::warning, "not given")});
  }
  Html content = table({{"Bank"}, {"Audit log"}}, rows);
  if (run) {
    for (const auto& [bank, reason] : run->absences) content += notice(Tone::warning, html("{} {}.", bank, reason));
  }
  return section("Participants", content);
}

Html guarantee_section(const Model& model, const std::optional<Run>& run) {
  if (!model.guarantee) {
    return section("Privacy guarantee", paragraph("None. The model holds exact statistics of the rows that it was "
                                                  "fitted on, so guard it as you guard those rows."));
  }
  const Guarantee& guarantee = *model.guarantee;
  const std::string_view unit = name_of(guarantee.unit);
  Html content = headline_figures({{"Budget", html("ε = {:g}", guarantee.epsilon), "for each bank"},
                                   {"Slack", html("δ = {:g}", guarantee.delta)},
                                   {"Protects", html("one {}", unit)},
                                   {"Noise", guarantee.mechanism == Mechanism::laplace ? "Laplace" : "Gaussian"}});
  std::vector<Html> terms{
      html("Adding or removing one {} at a bank changes the odds of this model by a factor of at most "
           "e<sup>{:g}</sup>{}.",
           unit, guarantee.epsilon, guarantee.delta > 0 ? ", apart from a chance of δ" : ""),
      "This ε is the coordinator's statement of one run. Other runs and other jobs cost more, and only the totals in "
      "a bank's audit log are that bank's own record.",
      "It covers the columns as each bank supplied them. A customer of two banks is counted at each."};
  if (run && run->derived) terms.emplace_back("Its training answers are a larger budget's, with more noise added.");
  if (guarantee.honest > 0) {
    terms.push_back(
        html("The job used secure aggregation, in which a bank adds only a share of the noise. So the "
             "guarantee needs {} of the banks to be honest.",
             guarantee.honest));
  }
  if (model.origin != Origin::federation) {
    terms.emplace_back("That is what a pilot would guarantee. This model was simulated, and has no guarantee itself.");
  }
  return section("Privacy guarantee", content + bullets(terms));
}

Html details_of(const Column& column) {
  if (column.kind == ColumnKind::timestamp) return "Its hour and weekday are read.";
  if (column.kind == ColumnKind::number) return column.offset != 0 ? html("Read less {}.", column.offset) : Html();
  Html levels;
  for (const std::string& level : column.levels) levels += html("{}, ", code(level));
  return levels + "other, missing";
}

Html schema_section(const Schema& schema) {
  Table rows;
  for (const Column& column : schema.columns) rows.push_back({column.name, name_of(column.kind), details_of(column)});
  for (const Behaviour& feature : schema.features) {
    Html details;
    for (const auto& [word, text] : {std::pair("of", feature.of), {"over", feature.window}, {"by", feature.by}}) {
      if (!text.empty()) details += html("{} {} ", word, code(text));
    }
    rows.push_back({feature.name, html("feature: {}", name_of(feature.kind)), details});
  }
  std::vector<Fact> facts{{"Label", schema.label}};
  for (const auto& [role, column] : {std::pair("Row id", schema.id),
                                     {"Customer", schema.customer},
                                     {"Time", schema.time},
                                     {"Amount", schema.amount}}) {
    if (!column.empty()) facts.push_back({role, column});
  }
  facts.push_back({"Schema hash", code(schema.hash())});
  return section("Data schema", fact_list(facts) + table({{"Input"}, {"Kind"}, {"Details"}}, rows));
}

Html audit_section(const Model& model, const Audit& audit) {
  if (model.origin == Origin::local)
    return section("Audit entries", paragraph("None: a bank's own fit asks no queries."));
  if (audit.banks.empty()) {
    return section("Audit entries",
                   notice(Tone::warning, html("No log was given, so the participants and the guarantee are only what "
                                              "the model's file says. Name each bank's log with {}.",
                                              code("--log"))));
  }
  return section("Audit entries",
                 paragraph("Each log was verified in full when this card was made. The tables count all the answers "
                           "of the job, since its runs may share them.") +
                     audit.entries);
}

}  // namespace

std::filesystem::path results_around(const std::filesystem::path& model) {
  const auto models = weakly_canonical(absolute(model)).parent_path();
  const bool inside = models.filename() == "models" && exists(models.parent_path() / kResultsJson);
  return inside ? models.parent_path() : std::filesystem::path();
}

std::string model_card(std::string_view model_text, const CardSources& sources) {
  const Model model = parse_model(model_text, "of this card");
  const std::string digest = to_hex(sha256(model_text));
  const std::optional<Run> run =
      sources.results.empty() ? std::nullopt : std::optional(find_run(sources.results, model_text));
  const Audit audit = verify_logs(model, digest, sources, run);
  const Html warning = model.origin == Origin::federation
                           ? Html()
                           : notice(Tone::warning,
                                    "This model comes from data held in one place. It is not a private "
                                    "release, and neither is this card.");
  return render({.title = "Model card",
                 .subtitle = html("A model of {} · {}", model.schema.label, digest.substr(0, 16)),
                 .body = warning + identity_section(model, digest, run) + participants_section(model, audit, run) +
                         guarantee_section(model, run) + metrics_section(model, run, sources.test) +
                         section("What the model has learned", effect_plots(model)) + schema_section(model.schema) +
                         audit_section(model, audit)});
}

}  // namespace hanse
