#include <fmt/format.h>

#include <tuple>

#include "common/audit/findings.hpp"
#include "common/page/page.hpp"

namespace hanse::audit {
namespace {

using Rows = std::vector<std::vector<Html>>;

std::string when(Moment moment) { return hanse::to_text(moment).substr(0, 19).replace(10, 1, " "); }
std::string figure(double value) { return fmt::format("{:.6g}", value); }

std::string words(const Cost& cost) {
  return (mechanism_of(cost) == Mechanism::laplace ? "ε " : "ρ ") + figure(epsilon_or_rho(cost));
}

std::string words(const Peers& peers) {
  if (peers.banks.empty()) return "no secure aggregation";
  std::string pins;
  for (const Pin& pin : peers.banks)
    pins += fmt::format("{}{} (key {:.16})", pins.empty() ? "" : ", ", pin.bank, pin.key);
  return fmt::format("secure aggregation, assuming {} honest among {}", peers.honest, pins);
}

std::string words(const std::optional<Masked>& masked) {
  return masked ? fmt::format("1/{}, masked among {} banks", masked->honest, masked->banks) : "whole";
}

std::string words(const PolicySet& policy) {
  std::string kinds;
  for (const QueryKind kind : policy.queries) kinds.append(kinds.empty() ? "" : ", ").append(name_of(kind));
  return fmt::format(
      "budget ε {}; {}; queries: {}; {}; {}; {}", figure(policy.budget.value()),
      policy.job_limit ? "at most ε " + figure(policy.job_limit->value()) + " a job" : "no limit for one job",
      kinds.empty() ? "none" : kinds, policy.approval ? "the operator approves each job" : "no approval needed",
      policy.anchored ? "anchored" : "no anchor", words(policy.peers));
}

struct Questions {
  std::size_t count = 0;
  Cost cost;
};

struct JobStory {
  std::string offered;
  std::string policy;
  std::vector<Html> steps;
  std::vector<std::string> models;
  std::map<std::tuple<Purpose, QueryKind, Fold, Mechanism, std::string>, Questions> questions;
};

/// What the entries tell, gathered as they are read. Answers themselves are not kept.
class Story {
 public:
  void add(const Entry& entry) {
    time_ = when(entry.time);
    if (start_.empty()) start_ = time_;
    std::visit([this](const auto& event) { tell(event); }, entry.event);
  }

  Html period() const { return html("{} to {} UTC", start_, time_); }
  const Rows& acts() const { return acts_; }
  const Rows& refusals() const { return refusals_; }
  const JobStory& job(const std::string& name) const { return jobs_.at(name); }

 private:
  void act(const Html& what) { acts_.push_back({time_, what}); }
  void step(const std::string& job, const Html& what) { jobs_[job].steps.push_back(html("{}: {}", time_, what)); }

  void tell(const Created& ledger) { act(html("Ledger made with a budget of ε {}", figure(ledger.budget.value()))); }
  void tell(const Signer& signer) {
    const Certificate certificate = parse_chain(signer.chain).front();
    act(html("Signing as {}, with certificate {}", certificate.subject(),
             code(certificate.fingerprint().substr(0, 16))));
  }
  void tell(const PolicySet& policy) { act(html("Policy set: {}", policy_ = words(policy))); }
  void tell(const DataLoaded& /*data*/) { act("Data loaded or refreshed"); }
  void tell(const BudgetRaised& raised) {
    act(html("Budget raised to ε {} by {}: {}", figure(raised.budget.value()), raised.by, raised.reason));
  }
  void tell(const Restored& restored) {
    act(html("Restored from a backup by {}, and {} charged for what was lost: {}", restored.by, words(restored.charge),
             restored.reason));
  }
  void tell(const Recovered& recovered) {
    act(html("Dropped {} bytes of a write that was cut short", recovered.bytes));
  }
  void tell(const Seal& /*seal*/) {}

  void tell(const Offered& offered) { jobs_[offered.offer.job] = {.offered = time_, .policy = policy_}; }
  void tell(const JobMoved& moved) {
    if (moved.state == JobState::open) jobs_[moved.job].policy = policy_;
    step(moved.job, moved.state == JobState::open ? "accepted, and its budget reserved" : moved.reason);
  }
  void tell(const Answered& answered) {
    const Debit& debit = answered.debit;
    Questions& alike =
        jobs_[answered.job]
            .questions[{answered.purpose, debit.kind, debit.fold, mechanism_of(debit.cost), words(debit.masked)}];
    alike.cost = std::visit(
        [&]<class Amount>(Amount more) { return Cost(alike.count == 0 ? more : std::get<Amount>(alike.cost) + more); },
        debit.cost);
    ++alike.count;
  }
  void tell(const Ended& ended) {
    step(ended.job, html("ended ({})", ended.outcome));
    jobs_[ended.job].models = ended.models;
  }
  void tell(const Refused& refused) {
    refusals_.push_back(
        {time_, refused.job, refused.analyst,
         refused.reason +
             (refused.unlogged > 0 ? fmt::format(" (after {} more that were only counted)", refused.unlogged) : "")});
  }

  std::string start_;
  std::string time_;
  std::string policy_;
  Rows acts_;
  Rows refusals_;
  std::map<std::string, JobStory> jobs_;
};

Html summary(const Findings& findings, const Story& story) {
  const Account& account = findings.log.account();
  const Created& terms = account.terms();
  Html page;
  for (const std::string& note : findings.notes) page += notice(Tone::warning, note);
  page += headline_figures(
      {{"Spent", "ε " + figure(account.epsilon_of(account.spent())), html("at δ {}", figure(terms.delta))},
       {"Lifetime budget", "ε " + figure(terms.budget.value()), html("for each {}", name_of(terms.unit))},
       {"Jobs", std::to_string(account.jobs().size())},
       {"Refusals logged", std::to_string(story.refusals().size())}});
  return page +
         paragraph(html("Adding or removing any one {} changes the odds of all that this bank has released by a factor "
                        "of at most e<sup>{}</sup>{}. Each {} is in one fold, so the cost is that of the dearest fold, "
                        "and costs add up only where a refresh of the data could have moved it to another.",
                        name_of(terms.unit), figure(account.epsilon_of(account.spent())),
                        terms.delta > 0 ? ", apart from a chance of δ" : "", name_of(terms.unit))) +
         paragraph(account.masked_answers() == 0
                       ? Html("Every answer had the whole noise, so this holds against the coordinator and all other "
                              "banks together.")
                       : html("{} answers went through secure aggregation, with only a share of the noise. For them, "
                              "this holds against the coordinator and the remaining banks together if as many pinned "
                              "banks were honest as the policy then assumed, and X25519, SHA-256 and AES are unbroken.",
                              account.masked_answers())) +
         (terms.delta > 0
              ? small_print("This ledger counts in ρ (zCDP), where a Laplace answer costs ε²/2. Totals are that ρ "
                            "converted to ε at the ledger's δ, so they are not the sums of the ε listed.")
              : Html());
}

Html job_section(const Account& account, const JobAccount& job, const JobStory& story) {
  std::vector<Html> models;
  models.reserve(story.models.size());
  for (const std::string& hash : story.models) models.push_back(code(hash));
  Rows rows;
  for (const auto& [key, alike] : story.questions) {
    const auto& [purpose, kind, fold, mechanism, share] = key;
    rows.push_back({name_of(purpose), name_of(kind), name_of(fold), name_of(mechanism), share,
                    std::to_string(alike.count), words(alike.cost)});
  }
  const Html facts =
      fact_list({{"Asked by", html("{}, on {}", job.offer.analyst.empty() ? "an unnamed analyst" : job.offer.analyst,
                                   story.offered)},
                 {"For", job.offer.description},
                 {"Policy then", story.policy},
                 {"Cost", html("ε {} of at most ε {}, in {} run{}", figure(account.epsilon_of(dearest(job.spent))),
                               figure(account.epsilon_of(account.cost_of(job.offer))), job.offer.runs.size(),
                               job.offer.runs.size() == 1 ? "" : "s")},
                 {"Course", story.steps.empty() ? Html("awaiting approval") : bullets(story.steps)},
                 {"Models (SHA-256)", models.empty() ? Html("none") : bullets(models)}});
  const Html questions =
      table({{"Purpose"}, {"Query"}, {"Fold"}, {"Noise"}, {"Share of it"}, {"Answers", true}, {"Cost", true}}, rows);
  return section(html("Job {}", job.offer.job), facts + (rows.empty() ? Html() : questions));
}

}  // namespace

std::string statement_page(const Evidence& evidence) {
  Story story;
  const Findings findings = examine(evidence, [&](const Entry& entry) { story.add(entry); });
  const Account& account = findings.log.account();
  const auto list = [](const std::vector<std::string>& items) { return bullets({items.begin(), items.end()}); };
  Html body = summary(findings, story);
  for (const std::string& name : account.jobs()) body += job_section(account, *account.find(name), story.job(name));
  const Html refusals = table({{"When"}, {"Job"}, {"Analyst"}, {"Why"}}, story.refusals());
  body += section("Refusals", story.refusals().empty() ? paragraph("None.") : refusals);
  body += section("The bank's own acts", table({{"When"}, {"What"}}, story.acts()));
  body +=
      section("What was checked",
              list(findings.checked) + small_print(html("The last line's SHA-256 is {}.", code(findings.log.head()))));
  if (!findings.unchecked.empty()) body += section("What was not checked", list(findings.unchecked));
  return render({.title = "Privacy statement of " + account.terms().bank, .subtitle = story.period(), .body = body});
}

}  // namespace hanse::audit
