// The entries of banks' audit logs that stand behind a model.
#include <algorithm>
#include <map>

#include "app/export/card_sections.hpp"
#include "common/audit/findings.hpp"

namespace hanse::card {
namespace {

using Path = std::filesystem::path;

/// A job's answers of one sort.
struct Answers {
  std::size_t count = 0;
  std::size_t own = 0;  // Asked by the model's own run.
  std::uint64_t first_line = 0;
  std::uint64_t last_line = 0;
};

struct JobEntries {
  std::string job;
  std::uint64_t offered = 0;
  std::uint64_t ended = 0;
  Moment end_time;
  std::uint32_t shares = 0;  // The most that a masked answer's noise was split into.
  std::map<std::tuple<Purpose, Fold, QueryKind, Mechanism>, Answers> answers;
};

/// Gathers each job's entries as they are read, and keeps those of every job that ended with the model.
class Search {
 public:
  Search(std::string digest, const std::optional<Run>& run) : digest_(std::move(digest)), run_(run) {}

  void add(const audit::Entry& entry) {
    if (const auto* offered = std::get_if<audit::Offered>(&entry.event)) {
      jobs_[offered->offer.job] = {offered->offer.job, entry.line};
    } else if (const auto* answered = std::get_if<audit::Answered>(&entry.event)) {
      const audit::Debit& debit = answered->debit;
      JobEntries& job = jobs_[answered->job];
      Answers& alike = job.answers[{answered->purpose, debit.fold, debit.kind, mechanism_of(debit.cost)}];
      if (debit.masked) job.shares = std::max(job.shares, debit.masked->honest);
      if (alike.count++ == 0) alike.first_line = entry.line;
      alike.last_line = entry.line;
      alike.own += run_ && debit.run == run_->number ? 1 : 0;
    } else if (const auto* ended = std::get_if<audit::Ended>(&entry.event)) {
      if (!std::ranges::contains(ended->models, digest_)) return;
      JobEntries& job = found_.emplace_back(jobs_[ended->job]);
      job.ended = entry.line;
      job.end_time = entry.time;
    }
  }

  const std::vector<JobEntries>& found() const { return found_; }

 private:
  std::string digest_;
  const std::optional<Run>& run_;
  std::map<std::string, JobEntries> jobs_;
  std::vector<JobEntries> found_;
};

Html answers_table(const JobEntries& entries, const std::optional<Run>& run) {
  std::vector<Heading> headings{{"Purpose"}, {"Fold"}, {"Query"}, {"Noise"}, {"Lines", true}, {"Answers", true}};
  if (run) headings.push_back({html("In this model's run, {}", run->number), true});
  std::vector<std::vector<Html>> rows;
  for (const auto& [sort, alike] : entries.answers) {
    const auto& [purpose, fold, kind, mechanism] = sort;
    rows.push_back({name_of(purpose), name_of(fold), name_of(kind), name_of(mechanism),
                    html("{} to {}", alike.first_line, alike.last_line), html("{}", alike.count)});
    if (run) rows.back().push_back(html("{}", alike.own));
  }
  return table(headings, rows);
}

Html bank_entries(const audit::Findings& findings, const JobEntries& entries, const std::optional<Run>& run) {
  const audit::Account& account = findings.log.account();
  const audit::JobAccount& job = *account.find(entries.job);
  const audit::Created& terms = account.terms();
  const auto list = [](const std::vector<std::string>& items) { return bullets({items.begin(), items.end()}); };
  std::vector<Fact> facts{
      {"Job", html("{}, asked by {}", entries.job, job.offer.analyst), job.offer.description},
      {"Entries", html("Offered at line {}. Line {} ends it and names this model, at {}.", entries.offered,
                       entries.ended, to_text(entries.end_time))},
      {"The whole job cost", html("ε = {:.6g}", account.epsilon_of(audit::dearest(job.spent))),
       html("for each {}, at the ledger's δ of {:g}", name_of(terms.unit), terms.delta)},
      {"The log's last line", code(findings.log.head()), html("SHA-256 of line {}", findings.log.lines())},
      {"Checked", list(findings.checked)}};
  if (!findings.unchecked.empty()) facts.push_back({"Not checked", list(findings.unchecked)});
  if (!findings.notes.empty()) facts.push_back({"Notes", list(findings.notes)});
  return html("<h3>{}</h3>", terms.bank) + fact_list(facts) + answers_table(entries, run);
}

// The coordinator writes the model's file, and a log records whatever digest it sends.
void check_claims(const Model& model, const audit::Created& terms, const JobEntries& job) {
  const Guarantee claimed = model.guarantee.value_or(Guarantee{});
  if (claimed.unit != terms.unit) {
    fail("the model claims to protect each {}, and the ledger of {} protects each {}", name_of(claimed.unit),
         terms.bank, name_of(terms.unit));
  }
  if (terms.simulation && model.origin != Origin::simulation)
    fail("the log of {} is a simulation's, and the model claims otherwise", terms.bank);
  if (claimed.honest < job.shares) {
    fail("{} added 1/{} of the noise, and the model claims that fewer banks need to be honest", terms.bank, job.shares);
  }
}

std::vector<Path> logs_of(const CardSources& sources) {
  std::vector<Path> logs = sources.logs;
  if (!logs.empty() || sources.results.empty() || !is_directory(sources.results / "banks")) return logs;
  for (const auto& bank : std::filesystem::directory_iterator(sources.results / "banks")) {
    if (exists(bank.path() / kLogName)) logs.push_back(bank.path());
  }
  std::ranges::sort(logs);
  return logs;
}

}  // namespace

Audit verify_logs(const Model& model, const std::string& digest, const CardSources& sources,
                  const std::optional<Run>& run) {
  Audit audit;
  for (const Path& log : logs_of(sources)) {
    Search search(digest, run);
    const audit::Findings findings = audit::examine({log, sources.authority, sources.revocations, sources.receipts},
                                                    [&](const audit::Entry& entry) { search.add(entry); });
    if (search.found().empty()) {
      fail("no job in {} ended with this model, whose SHA-256 is {}: the log is another's, or the model was changed",
           log.string(), digest);
    }
    const std::string& bank = findings.log.account().terms().bank;
    if (std::ranges::contains(audit.banks, bank)) fail("two of the logs are those of {}: name one for each bank", bank);
    audit.banks.push_back(bank);
    for (const JobEntries& job : search.found()) {
      check_claims(model, findings.log.account().terms(), job);
      audit.entries += bank_entries(findings, job, run);
    }
  }
  return audit;
}

}  // namespace hanse::card
