// What a bank's operator does to its ledger. Each act that changes the ledger is a signed entry in its log.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "common/crypto/credentials.hpp"
#include "common/privacy/fold.hpp"
#include "participant/data/silo.hpp"
#include "participant/policy.hpp"

namespace hanse {

/// The ledger lacks something that the bank has signed. Trying again cannot help.
class LedgerBehind : public Error {
 public:
  using Error::Error;
};

struct LedgerSettings {
  std::filesystem::path folder;  // Holds audit.jsonl, receipts.jsonl, authority.crt and the secret ledger.key.
  std::filesystem::path anchor;  // Optional: a file on other storage that records how far the log has come.
  Policy policy;
  std::shared_ptr<Keyring> keyring;
};

/// In ε, at the ledger's δ. None of it depends on rows.
struct Balance {
  double budget = 0;
  double delta = 0;
  double spent = 0;
  double reserved = 0;  // What open jobs may still add to `spent`.
  double left = 0;      // The most that a new job may cost.
};

struct JobSummary {
  std::string job;
  std::string analyst;
  std::string description;
  std::string state;  // pending, approved, rejected, open, stopped or ended.
  std::size_t runs = 0;
  double most = 0;  // In ε, at the ledger's δ.
  double spent = 0;
};

struct LedgerStatus {
  std::string bank;
  Unit unit = Unit::row;
  std::uint64_t entries = 0;
  Balance balance;
  std::vector<JobSummary> jobs;  // Oldest first.
};

/// Fixes the unit, the policy's δ and the folds for life. An empty `folds.key` is drawn at random. Refuses where a
/// ledger or its anchor already exists.
void create_ledger(const LedgerSettings& settings, Unit unit, FoldRule folds = {});

// These three work while the daemon runs. It logs a decision when it next looks: see Gate::apply_decisions().
LedgerStatus ledger_status(const LedgerSettings& settings);
void approve_job(const LedgerSettings& settings, const std::string& job);
/// Also stops a job that has begun, and frees what it had reserved.
void reject_job(const LedgerSettings& settings, const std::string& job);

// These two need the daemon to be stopped.
/// Raises the ledger's cap to the policy's budget. Until then, a gate refuses a policy above the cap.
Balance raise_budget(const LedgerSettings& settings, const std::string& reason);
/// Accepts a ledger that was copied back from a backup, and charges the most that can have been spent since: what
/// the anchor recorded as spent or reserved, or else the whole budget.
Balance restore_ledger(const LedgerSettings& settings, const std::string& reason);

}  // namespace hanse
