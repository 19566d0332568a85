#include "common/audit/log.hpp"

#include <algorithm>

namespace hanse::audit {
namespace {

/// Runs `check`, and names the line in its error.
template <class Check>
void at_line(std::uint64_t line, Check check) {
  try {
    check();
  } catch (const Error& error) {
    fail("line {}: {}", line, error.what());
  }
}

/// The receipt that a write's seal signs. The write may itself name the bank or a new signer.
Receipt receipt_of(std::span<const Line> write, Receipt receipt) {
  for (const Line& line : write) {
    if (const auto* created = std::get_if<Created>(&line.entry.event)) receipt.bank = created->bank;
    if (const auto* signer = std::get_if<Signer>(&line.entry.event)) receipt.by_bank.chain = signer->chain;
  }
  const Entry& seal = write.back().entry;
  receipt.entries = seal.line - 1;
  receipt.head = seal.previous;
  receipt.time = seal.time;
  receipt.by_bank.value = from_hex(std::get<Seal>(seal.event).signature);
  return receipt;
}

void check_link(const Entry& entry, std::uint64_t line, const std::string& previous) {
  if (entry.line != line) fail("it is numbered {}: a line was dropped, added or moved", entry.line);
  if (entry.previous != previous) {
    fail("it follows a line with hash {:.16}, but the line before it has {:.16}: one of the two was changed",
         entry.previous, previous);
  }
}

/// No later line vouches for the last seal, so a seal may hold nothing that its signature does not cover.
void check_seal_form(Entry seal, std::string_view text) {
  std::string& signature = std::get<Seal>(seal.event).signature;
  signature = to_hex(from_hex(signature));
  if (encode(seal) != text) fail("the seal was changed");
}

}  // namespace

void Log::add(std::span<const Line> write) {
  for (const Line& line : write) {
    const Event& event = line.entry.event;
    at_line(line.entry.line, [&] { account_.apply(event, line.offset); });
    unpaid_ = unpaid_today(line.entry.time);
    const std::uint64_t size = line.size + write.back().size;
    if (std::holds_alternative<Offered>(event) || std::holds_alternative<Ended>(event)) unpaid_.jobs += size;
    if (std::holds_alternative<Refused>(event)) unpaid_.refusals += size;
    if (std::holds_alternative<Restored>(event)) restored_ = line.entry.time;
  }
  receipt_ = receipt_of(write, std::move(receipt_));
  std::ranges::copy(from_hex(receipt_.head), sealed_[receipt_.entries].begin());
  lines_ = write.back().entry.line;
  bytes_ = write.back().offset + write.back().size;
  head_ = write.back().hash;
}

Coverage Log::coverage(std::uint64_t entries, std::string_view head, Moment time) const {
  const auto seal = sealed_.find(entries);
  if (seal != sealed_.end() && to_hex({seal->second.data(), seal->second.size()}) == head) return Coverage::held;
  return time <= restored_ ? Coverage::written_off : Coverage::missing;
}

Unpaid Log::unpaid_today(Moment now) const {
  const auto today = std::chrono::floor<std::chrono::days>(now);
  return today == unpaid_.day ? unpaid_ : Unpaid{.day = today};
}

Reading read_log(std::istream& text, const std::optional<Trust>& trust, const Visitor& visit) {
  Reading reading;
  Log& log = reading.log;
  ReceiptChecker checker(trust);
  std::vector<Line> write;
  std::uint64_t offset = 0;
  for (std::string content; std::getline(text, content);) {
    const std::uint64_t number = log.lines() + write.size() + 1;
    Line line{.offset = offset, .size = content.size() + 1};
    offset += line.size;
    if (content.ends_with('\r')) content.pop_back();
    reading.torn = true;
    try {
      line.entry = decode_entry(content);
    } catch (const Error& error) {
      if (text.eof() && log.lines() > 0) break;  // With no line break, it is a write that was cut short.
      fail("line {}: {}", number, error.what());
    }
    at_line(number, [&] { check_link(line.entry, number, write.empty() ? log.head() : write.back().hash); });
    line.hash = to_hex(sha256(content));
    write.push_back(std::move(line));
    if (!std::holds_alternative<Seal>(write.back().entry.event)) continue;
    at_line(number, [&] {
      check_seal_form(write.back().entry, content);
      checker.check(receipt_of(write, log.receipt()));
    });
    log.add(write);
    if (visit) std::ranges::for_each(write, visit, &Line::entry);
    write.clear();
    reading.torn = false;
  }
  if (text.bad()) fail("it cannot be read to its end");
  if (log.lines() == 0) fail("it holds no signed entry");
  return reading;
}

Verdict verify_log(std::istream& text, const std::optional<Trust>& trust, std::span<const Receipt> receipts,
                   const Visitor& visit) {
  Reading reading = read_log(text, trust, visit);
  if (reading.torn) {
    fail(
        "line {}: no signature covers this line or any after it: the log was cut off or added to, or was copied in "
        "mid-write",
        reading.log.lines() + 1);
  }
  Verdict verdict{.log = std::move(reading.log)};
  ReceiptChecker checker(trust);
  for (const Receipt& receipt : receipts) {
    if (receipt.bank != verdict.log.account().terms().bank) continue;
    try {
      checker.check(receipt);
    } catch (const Error& error) {
      fail("the receipt for line {} is not genuine: {}", receipt.entries, error.what());
    }
    ++verdict.receipts;
    const Coverage coverage = verdict.log.coverage(receipt.entries, receipt.head, receipt.time);
    if (coverage == Coverage::written_off) {
      ++verdict.written_off;
    } else if (coverage == Coverage::held) {
      verdict.receipted_lines = std::max(verdict.receipted_lines, receipt.entries + 1);
      if (receipt.by_coordinator)
        verdict.countersigned_lines = std::max(verdict.countersigned_lines, receipt.entries + 1);
    } else if (receipt.entries >= verdict.log.lines()) {
      fail("the log ends at line {}, but the bank signed a receipt up to line {}: its tail was cut off",
           verdict.log.lines(), receipt.entries + 1);
    } else {
      fail("line {} is not the one for which the bank signed a receipt: the log was rewritten", receipt.entries);
    }
  }
  return verdict;
}

}  // namespace hanse::audit
