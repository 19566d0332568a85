// The lines of an audit log: what each kind records, and its JSON form.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/crypto/certificate.hpp"
#include "common/protocol/masking.hpp"
#include "common/protocol/offer.hpp"

namespace hanse {

enum class JobState : std::uint8_t { pending, approved, rejected, open, stopped, ended };
template <>
inline constexpr auto kNames<JobState> = std::array{"pending", "approved", "rejected", "open", "stopped", "ended"};

namespace audit {

inline constexpr std::uint64_t kVersion = 1;

/// The first line. Only the budget can change later.
struct Created {
  std::uint64_t version = kVersion;
  std::string bank;
  Unit unit = Unit::row;
  Epsilon budget;
  double delta = 0;
  double validation_share = 0;
  double test_share = 0;
  std::string key_check;  // Recognises the secret fold key.
  bool simulation = false;
};

/// Whose key signs the seals from here on.
struct Signer {
  std::string chain;
};

struct PolicySet {
  Epsilon budget;
  std::optional<Epsilon> job_limit;
  std::vector<QueryKind> queries;
  bool approval = false;
  bool anchored = false;
  Peers peers;
  bool operator==(const PolicySet&) const = default;
};

struct DataLoaded {
  std::string tag;       // Keyed with the ledger's secret, so a reader cannot test a guess at the rows.
  std::string folds_by;  // The columns that keep a unit in its fold. Empty where there are none.
};

struct Offered {
  Offer offer;
};

struct JobMoved {
  std::string job;
  JobState state = JobState::open;
  std::string reason;
};

/// What an answer costs, and to which run it is charged.
struct Debit {
  std::uint32_t run = 0;
  std::uint32_t sequence = 0;
  QueryKind kind{};
  Fold fold{};
  Cost cost;
  std::optional<Masked> masked;  // Without it, the answer has the whole noise.
};

struct Answered {
  std::string job;
  Debit debit;
  Purpose purpose{};
  Unit unit{};
  std::string query;  // SHA-256 of its byte form.
  Answer answer;      // As it left the bank.
};

struct Refused {
  std::string job;
  std::string analyst;
  std::string reason;
  std::uint64_t unlogged = 0;  // Refusals before this one that were only counted.
};

struct Ended {
  std::string job;
  std::string outcome;
  std::vector<std::string> models;
};

struct BudgetRaised {
  Epsilon budget;
  std::string by;
  std::string reason;
};

struct Restored {
  Cost charge;
  std::string by;
  std::string reason;
};

/// A write that a crash cut short was dropped. Nothing of it had been sent.
struct Recovered {
  std::uint64_t bytes = 0;
};

/// Ends each write. It is the bank's signature on the receipt for the lines before it.
struct Seal {
  std::string signature;
};

using Event = std::variant<Created, Signer, PolicySet, DataLoaded, Offered, JobMoved, Answered, Refused, Ended,
                           BudgetRaised, Restored, Recovered, Seal>;

struct Entry {
  std::uint64_t line = 0;  // From 1.
  Moment time;
  std::string previous;  // SHA-256 of the line before, without its line break.
  Event event;
};

/// Without the line break.
std::string encode(const Entry& entry);
/// Safe on hostile bytes.
Entry decode_entry(std::string_view line);

}  // namespace audit
}  // namespace hanse
