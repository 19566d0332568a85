// What the coordinator keeps of one bank: its certificate, its budget, and receipts that it signed.
#pragma once

#include <deque>
#include <filesystem>
#include <mutex>
#include <optional>

#include "common/audit/receipt.hpp"
#include "common/protocol/messages.hpp"

namespace hanse {

/// Thread-safe.
class BankFile {
 public:
  /// Reads bank.json and receipts.jsonl where they exist. With an empty folder it lives in memory.
  explicit BankFile(std::filesystem::path folder);

  void set(Chain chain);
  void set(const BankBudget& budget);
  void set(Receipt receipt);

  Chain chain() const;
  BankBudget budget() const;
  /// The last receipt, countersigned.
  Witness witness(const Credentials& coordinator);

  /// Writes what has changed. A failure is logged and the next call tries again, since no job depends on it.
  void save();

 private:
  const std::filesystem::path folder_;
  mutable std::mutex mutex_;
  Chain chain_;
  BankBudget budget_;
  std::optional<Receipt> receipt_;
  /// Those that were countersigned or not overtaken. The latest alone would let a bank that rewrote its log replace
  /// the evidence with its next answer.
  std::deque<std::string> earlier_receipts_;
  bool bank_changed_ = false;
  bool receipt_changed_ = false;
};

}  // namespace hanse
