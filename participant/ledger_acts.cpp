#include "participant/ledger_acts.hpp"

#include <pwd.h>
#include <unistd.h>

#include "common/base/printable.hpp"
#include "participant/ledger.hpp"

namespace hanse {
namespace {

using namespace audit;

std::string operator_name() {
  const passwd* user = getpwuid(getuid());
  return user != nullptr ? user->pw_name : std::to_string(getuid());
}

void check_reason(const std::string& reason) {
  if (reason.empty()) fail("give a reason, which the log keeps for the auditor");
}

std::filesystem::path decision_file(const LedgerSettings& settings, const std::string& job, JobState decision) {
  return settings.folder / kDecisionsName / fmt::format("{}.{}", job, name_of(decision));
}

/// As it will be once the daemon has seen the operator's decisions.
JobState state_of(const LedgerSettings& settings, const JobAccount& job) {
  const auto decided = [&](JobState decision) { return exists(decision_file(settings, job.offer.job, decision)); };
  if (job.state == JobState::open) return decided(JobState::rejected) ? JobState::stopped : job.state;
  for (const JobState decision : {JobState::rejected, JobState::approved}) {
    if (may_move(job.state, decision) && decided(decision)) return decision;
  }
  return job.state;
}

/// Only the ledger's holder writes the log, so a decision waits for it in a file.
void decide(const LedgerSettings& settings, const std::string& name, JobState decision) {
  check_name(name, "the job's name");
  const Log log = read_ledger(settings.folder);
  const JobAccount* job = log.account().find(name);
  if (job == nullptr) fail("no job named {} was offered to this bank", name);
  const JobState state = state_of(settings, *job);
  if (state == decision) return;
  if (!may_move(state, decision) && !(decision == JobState::rejected && state == JobState::open)) {
    fail("job {} is {}, so it cannot be {}", name, name_of(state), name_of(decision));
  }
  write_file(decision_file(settings, name, decision),
             fmt::format("{} by the operator ({})", name_of(decision), operator_name()));
}

}  // namespace

void create_ledger(const LedgerSettings& settings, Unit unit, FoldRule folds) {
  Ledger::create(settings, {.unit = unit}, std::move(folds));
}

LedgerStatus ledger_status(const LedgerSettings& settings) {
  const Log log = read_ledger(settings.folder);
  const Account& account = log.account();
  LedgerStatus status{account.terms().bank, account.terms().unit, log.lines(), balance_of(account)};
  for (const std::string& name : account.jobs()) {
    const JobAccount& job = *account.find(name);
    status.jobs.push_back({.job = name,
                           .analyst = printable(job.offer.analyst),
                           .description = printable(job.offer.description),
                           .state = std::string(name_of(state_of(settings, job))),
                           .runs = job.offer.runs.size(),
                           .most = account.epsilon_of(account.cost_of(job.offer)),
                           .spent = account.epsilon_of(dearest(job.spent))});
  }
  return status;
}

void approve_job(const LedgerSettings& settings, const std::string& job) { decide(settings, job, JobState::approved); }
void reject_job(const LedgerSettings& settings, const std::string& job) { decide(settings, job, JobState::rejected); }

Balance raise_budget(const LedgerSettings& settings, const std::string& reason) {
  check_reason(reason);
  Ledger ledger(settings);
  const Epsilon cap = ledger.account().terms().budget;
  if (settings.policy.budget <= cap) {
    fail("the ledger's budget is {} and the policy's is {}: first set the higher budget in the policy", cap.value(),
         settings.policy.budget.value());
  }
  ledger.start({BudgetRaised{settings.policy.budget, operator_name(), reason}});
  return balance_of(ledger.account());
}

Balance restore_ledger(const LedgerSettings& settings, const std::string& reason) {
  check_reason(reason);
  Ledger ledger(settings);
  ledger.restore(operator_name(), reason);
  return balance_of(ledger.account());
}

}  // namespace hanse
