#include "common/audit/findings.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "common/base/printable.hpp"

namespace hanse::audit {
namespace {

using Path = std::filesystem::path;

void state_signer(Findings& findings, const std::optional<Trust>& trust, const Evidence& named, const Path& authority) {
  if (!trust) {
    findings.checked.emplace_back("Every line is under a signature that fits the certificate in the log.");
    findings.unchecked.emplace_back("Whose certificate that is: name the consortium's with --authority.");
    return;
  }
  findings.checked.push_back(
      fmt::format("Every line is signed by the bank {}, whose certificate was then good under {}.",
                  findings.log.account().terms().bank, authority.string()));
  if (named.authority.empty()) {
    findings.unchecked.push_back(
        fmt::format("Whether that authority, found beside the log, is the consortium's: its fingerprint is {}. Name "
                    "your own copy with --authority.",
                    trust->authorities().front().fingerprint()));
  }
  if (named.revocations.empty()) findings.unchecked.emplace_back("Revocation: name the list with --revocations.");
}

void state_tail(Findings& findings, const Verdict& verdict, bool receipts_named) {
  const std::uint64_t lines = findings.log.lines();
  if (verdict.receipted_lines > 0) {
    findings.checked.push_back(
        fmt::format("Receipts match the log up to line {} of {}{}.", verdict.receipted_lines, lines,
                    verdict.countersigned_lines > 0
                        ? fmt::format(", and the coordinator signed for it up to line {}", verdict.countersigned_lines)
                        : ""));
  }
  if (!receipts_named) {
    findings.unchecked.emplace_back(verdict.receipts == 0 ? "Whether whole writes were cut off the end: no receipts "
                                                            "were found. Name the coordinator's with --receipts."
                                                          : "Whether the log and the receipts beside it were cut off "
                                                            "together: name the coordinator's with --receipts.");
  }
  if (verdict.written_off > 0) {
    findings.notes.push_back(
        fmt::format("{} receipts are for lines that were lost before a restore.", verdict.written_off));
  }
}

}  // namespace

Findings examine(const Evidence& evidence, const Visitor& visit) {
  const Path path = is_directory(evidence.log) ? evidence.log / kLogName : evidence.log;
  const auto beside = [&](std::string_view name) {
    return exists(path.parent_path() / name) ? path.parent_path() / name : Path();
  };
  const Path authority = evidence.authority.empty() ? beside(kAuthorityName) : evidence.authority;
  if (authority.empty() && !evidence.revocations.empty())
    fail("a revocation list needs its authority: add --authority");
  const auto trust = authority.empty() ? std::nullopt : std::optional(load_trust(authority, evidence.revocations));
  // Receipts are read first, so that a log that grows meanwhile is never behind them.
  std::vector<Receipt> receipts;
  for (const Path& file : evidence.receipts) std::ranges::move(read_receipts(file), back_inserter(receipts));
  const std::size_t named = receipts.size();
  if (const Path file = beside(kReceiptsName); !file.empty())
    std::ranges::move(read_receipts(file), back_inserter(receipts));

  std::ifstream text(path, std::ios::binary);
  if (!text) fail("cannot read {}: {}", path.string(), std::strerror(errno));
  Findings findings;
  std::size_t answers = 0;
  const auto watch = [&](const Entry& entry) {
    answers += std::holds_alternative<Answered>(entry.event) ? 1 : 0;
    if (std::holds_alternative<Restored>(entry.event)) {
      findings.notes.push_back(fmt::format(
          "The ledger was restored from a backup at line {}. What was lost is charged but not listed.", entry.line));
    }
    if (visit) visit(entry);
  };
  Verdict verdict;
  try {
    verdict = verify_log(text, trust, receipts, watch);
  } catch (const Error& error) {
    fail("{} is not intact: {}", path.string(), printable(error.what()));
  }
  findings.log = std::move(verdict.log);
  const Account& account = findings.log.account();
  if (!evidence.receipts.empty() &&
      !std::ranges::contains(std::span(receipts).first(named), account.terms().bank, &Receipt::bank)) {
    fail("the receipts named hold none for the bank {}: ask the coordinator for that bank's", account.terms().bank);
  }
  findings.checked.push_back(fmt::format("The {} lines form one unbroken chain.", findings.log.lines()));
  state_signer(findings, trust, evidence, authority);
  findings.checked.push_back(
      fmt::format("The {} answers kept to the policy, their runs' limits and the budget. Spent: epsilon {:.9g} of {} "
                  "for each {}, at delta {}.",
                  answers, account.epsilon_of(account.spent()), account.terms().budget.value(),
                  name_of(account.terms().unit), account.terms().delta));
  state_tail(findings, verdict, !evidence.receipts.empty());
  if (account.masked_answers() > 0) {
    findings.unchecked.push_back(
        fmt::format("Whether as many other banks were honest as the policy assumed. {} answers were masked and had "
                    "only a share of the noise, so their guarantee rests on that.",
                    account.masked_answers()));
  }
  if (account.terms().simulation) {
    findings.notes.emplace_back(
        "This is a simulation's log: the data was held in one place, and this is not a private release.");
  }
  return findings;
}

std::string to_text(const Findings& findings) {
  std::string text = fmt::format("The log of {} is intact.\n", findings.log.account().terms().bank);
  for (const auto& [heading, items] :
       {std::pair{"Checked", &findings.checked}, {"Not checked", &findings.unchecked}, {"Note", &findings.notes}}) {
    if (!items->empty()) text += fmt::format("{}:\n", heading);
    for (const std::string& item : *items) text += fmt::format("  - {}\n", item);
  }
  return text;
}

}  // namespace hanse::audit
