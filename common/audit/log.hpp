// Reads and checks an audit log. It touches no file, clock or key, so anyone gets the same verdict from the same bytes.
#pragma once

#include <functional>
#include <istream>
#include <optional>
#include <span>

#include "common/audit/account.hpp"
#include "common/audit/receipt.hpp"

namespace hanse::audit {

/// An entry with its place in the file.
struct Line {
  Entry entry;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;  // With its line break.
  std::string hash;
};

enum class Coverage : std::uint8_t {
  held,         // The log has the lines that the receipt is for.
  written_off,  // It does not, but a later entry restored the ledger and charged for what was lost.
  missing,
};

/// Bytes that a coordinator has added to the log in one day without spending any budget.
struct Unpaid {
  std::chrono::sys_days day;
  std::uint64_t jobs = 0;
  std::uint64_t refusals = 0;
};

/// A log up to its last seal.
class Log {
 public:
  /// Takes the lines of one write, of which the last is its seal. Throws if one breaks a rule of the account.
  void add(std::span<const Line> write);

  Coverage coverage(std::uint64_t entries, std::string_view head, Moment time) const;

  const Account& account() const { return account_; }
  const Receipt& receipt() const { return receipt_; }
  std::uint64_t lines() const { return lines_; }
  std::uint64_t bytes() const { return bytes_; }
  const std::string& head() const { return head_; }
  Unpaid unpaid_today(Moment now) const;

 private:
  using Digest = std::array<char, 32>;

  Account account_;
  Receipt receipt_;
  std::uint64_t lines_ = 0;
  std::uint64_t bytes_ = 0;
  std::string head_ = std::string(64, '0');
  boost::container::flat_map<std::uint64_t, Digest> sealed_;
  Moment restored_ = Moment::min();
  Unpaid unpaid_;
};

struct Reading {
  Log log;
  bool torn = false;  // Something follows the last seal, as after a crash in mid-write.
};

using Visitor = std::function<void(const Entry&)>;

/// Checks the chain, every seal and the account, and throws "line N: ..." at the first fault. `visit` sees each entry
/// once its seal has been checked.
Reading read_log(std::istream& text, const std::optional<Trust>& trust, const Visitor& visit = {});

struct Verdict {
  Log log;
  std::size_t receipts = 0;
  std::size_t written_off = 0;
  std::uint64_t receipted_lines = 0;      // How many lines some receipt covers,
  std::uint64_t countersigned_lines = 0;  // and how many the coordinator has signed for.
};

/// Throws unless the log is intact, ends in a seal, and reaches every receipt of its bank. Other banks' are ignored.
Verdict verify_log(std::istream& text, const std::optional<Trust>& trust, std::span<const Receipt> receipts,
                   const Visitor& visit = {});

}  // namespace hanse::audit
