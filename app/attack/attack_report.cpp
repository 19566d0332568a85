// An attack's outcome, for the terminal and as a page for the compliance file.
#include "app/attack/attack.hpp"
#include "common/base/moment.hpp"
#include "common/page/page.hpp"

namespace hanse::attack {
namespace {

std::string verdict(const Outcome& outcome) {
  if (outcome.violations() > 0) {
    return fmt::format("Violation: in {} of {} cases the gate's answers revealed more than it charged for them.",
                       outcome.violations(), outcome.cases.size());
  }
  return fmt::format("No violation in {} cases.", outcome.cases.size());
}

std::string confidence(const Outcome& outcome) {
  return fmt::format("The lower bounds hold together with {:.0f}% confidence, from {} trials on each silo.",
                     100 * (1 - kRisk), outcome.options.trials);
}

std::string_view result_of(const Case& one) { return one.is_violation() ? "violation" : "within"; }

/// The cases of one mechanism, with the claim that `claim_of` picks from each.
Html claims_table(const Outcome& outcome, Mechanism mechanism, std::string_view symbol, auto claim_of) {
  std::vector<std::vector<Html>> rows;
  for (const Case& one : outcome.cases) {
    if (one.mechanism() != mechanism) continue;
    const Claim& claim = claim_of(one);
    rows.push_back({one.probe.name, name_of(one.unit), html("{}", claim.bound.guesses.hits),
                    html("{}", claim.bound.guesses.false_alarms), html("{:.4f}", claim.bound.least),
                    html("{:.4f}", claim.claimed),
                    claim.is_broken() ? badge(Tone::bad, "violation") : badge(Tone::good, "within")});
  }
  return table({{"Query"},
                {"Planted"},
                {"Hits", true},
                {"False alarms", true},
                {html("{} at least", symbol), true},
                {html("{} claimed", symbol), true},
                {"Result"}},
               rows);
}

Html method(const Outcome& outcome) {
  const Options& options = outcome.options;
  return paragraph(html("Each case has two synthetic silos. One also holds a planted fraud far past the query's clip, "
                        "or a customer with {} such rows. The gate answers the same query many times on each, and a "
                        "test guesses from one answer whether the planted unit is there. The first {} answers from "
                        "each silo choose the test, and the next {} are counted. A hit is a right guess of "
                        "\"present\", and a false alarm a wrong one.",
                        kPlantedRows, options.practice(), options.trials)) +
         paragraph(html("Each of a bound's two rates is an exact one-sided Clopper–Pearson limit with a risk of "
                        "{:.6g}. The noise was {}.",
                        outcome.risk_of_each() / 2,
                        options.seed ? fmt::format("seeded with {}", *options.seed) : "secret, as at a bank")) +
         small_print(
             "An attack can show that a claim is false, and cannot prove it true. This one covers single answers "
             "with a bank's full noise. It does not cover secure aggregation, timing, or a bank's own data and "
             "settings.");
}

}  // namespace

std::string to_text(const Outcome& outcome) {
  constexpr std::string_view kLine = "{:<24}{:<10}{:<10}{:>10}{:>11}{:>12}{:>11}  {}\n";
  std::string text =
      fmt::format(kLine, "query", "noise", "planted", "ε at least", "ε claimed", "ρ at least", "ρ claimed", "result");
  const auto figure = [](double value) { return fmt::format("{:.4f}", value); };
  for (const Case& one : outcome.cases) {
    text +=
        fmt::format(kLine, one.probe.name, name_of(one.mechanism()), name_of(one.unit), figure(one.epsilon.bound.least),
                    figure(one.epsilon.claimed), one.rho ? figure(one.rho->bound.least) : "-",
                    one.rho ? figure(one.rho->claimed) : "-", result_of(one));
  }
  return fmt::format("{}\n{}\n{}\n", text, confidence(outcome), verdict(outcome));
}

std::string to_page(const Outcome& outcome) {
  const auto epsilon = [](const Case& one) { return one.epsilon; };
  const auto rho = [](const Case& one) { return *one.rho; };
  const Html body =
      notice(outcome.violations() > 0 ? Tone::bad : Tone::good, verdict(outcome) + " " + confidence(outcome)) +
      section("Laplace noise", claims_table(outcome, Mechanism::laplace, "ε", epsilon)) +
      section(html("Gaussian noise, at δ = {}", outcome.options.delta),
              claims_table(outcome, Mechanism::gaussian, "ε", epsilon)) +
      section("Gaussian noise, as the ledger charges it",
              paragraph("A ledger charges Gaussian answers in ρ (zCDP). Their ε is set by events too rare for trials "
                        "to meet, so ρ is the sharper check.") +
                  claims_table(outcome, Mechanism::gaussian, "ρ", rho)) +
      section("Method", method(outcome));
  return render({.title = "Attack on the privacy gate",
                 .subtitle = html("Hanse {}, {}", HANSE_VERSION, hanse::to_text(moment_now()).substr(0, 10)),
                 .body = body});
}

}  // namespace hanse::attack
