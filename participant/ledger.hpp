// A bank's ledger while one process holds it: the log on disk, and the account that it adds up to.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/audit/log.hpp"
#include "participant/ledger_acts.hpp"
#include "participant/ledger_files.hpp"

namespace hanse {

class Ledger {
 public:
  /// Locks and reads it, and changes nothing.
  explicit Ledger(LedgerSettings settings);
  static std::unique_ptr<Ledger> create(LedgerSettings settings, audit::Created terms, FoldRule folds);

  /// Throws unless it is as far on as all evidence and, with no `first`, its cap covers the policy's budget. Then mends
  /// a torn write, and logs `first` and any change of policy.
  void start(std::vector<audit::Event> first = {});
  /// Logs a restore, which writes off whatever evidence is ahead of the log.
  void restore(std::string by, std::string reason);

  /// Signs the events and syncs them to disk, once for all of them, and moves the anchor on. Returns the sync's time.
  std::chrono::nanoseconds commit(std::vector<audit::Event> events);
  /// Logs it, or only counts it if it repeats the last one or today's allowance is used up.
  void refuse(audit::Refused refused);
  /// Throws if today's offers have used up their share of the disk.
  void check_room_for_offers() const;
  void apply_decisions();
  /// Throws LedgerBehind if the log is behind this genuine receipt, and from then on at every commit.
  void keep(const Receipt& receipt);

  audit::Answered answer_at(std::uint64_t offset) const;
  const audit::Account& account() const { return log_.account(); }
  const Receipt& receipt() const { return log_.receipt(); }
  const LedgerSettings& settings() const { return settings_; }
  const FoldRule& fold_rule() const { return folds_; }

 private:
  Ledger(LedgerSettings settings, FoldRule folds);

  bool lacks(const auto& evidence) const {
    return log_.coverage(evidence.entries, evidence.head, evidence.time) == audit::Coverage::missing;
  }
  std::optional<Receipt> receipt_ahead() const;
  void check_evidence() const;
  void mend_and_commit(std::vector<audit::Event> events);
  const Credentials& signer(Moment now);
  void move_anchor();

  LedgerSettings settings_;
  LogFile file_;
  audit::Log log_;
  FoldRule folds_;
  std::optional<Descriptor> anchor_lock_;
  std::optional<Anchor> anchor_;  // As last written.
  std::shared_ptr<const Credentials> signer_;
  Trust::Standing signer_standing_;
  std::string signer_chain_;
  audit::Refused last_refusal_;
  std::uint64_t unlogged_refusals_ = 0;
  std::string shut_;  // Why, once the log is known to be behind.
};

/// The log up to its last seal. It needs no lock.
audit::Log read_ledger(const std::filesystem::path& folder);
Balance balance_of(const audit::Account& account);

}  // namespace hanse
