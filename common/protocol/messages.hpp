// Everything that a coordinator, a bank and an analyst say to each other. No message names its sender: identity comes
// from the certificate.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/protocol/masking.hpp"
#include "common/protocol/offer.hpp"
#include "common/protocol/query.hpp"

namespace hanse {

inline constexpr std::uint16_t kProtocolVersion = 1;
inline constexpr std::size_t kMostBanks = 1000;

/// What a bank publishes of its ledger, in ε at its δ. None of it depends on rows.
struct BankBudget {
  double total = 0;
  double delta = 0;
  double spent = 0;
  double left = 0;
};

struct File {
  std::string name;
  Bytes content;
};

/// The reply to any request that is turned down.
struct Refused {
  std::string reason;
};

// A bank opens with Join and gets Witness. Then the coordinator asks: an Offer gets an Acceptance, Ask gets Answers,
// and End gets Ended. Each may be repeated after a new connection, at no cost.

struct Join {
  std::string schema_hash;
  BankBudget budget;
  bool only_checking = false;  // The bank tests its connection, and its daemon may be connected as well.
};

/// The last receipt that the coordinator holds of this bank, countersigned. It is empty before the first.
struct Witness {
  std::string receipt;
};

struct Acceptance {
  bool awaiting_approval = false;
  BankBudget budget;
  std::optional<Pledge> pledge;  // Under secure aggregation, while the job is open.
};

struct Ask {
  std::string job;
  std::vector<Bytes> queries;  // Each is encode(Query).
  std::optional<Masking> masking;
};

struct Answers {
  std::vector<Answer> answers;
  std::string receipt;
};

struct End {
  std::string job;
  std::string outcome;
  std::vector<File> models;
};

struct Ended {
  std::string receipt;
  BankBudget budget;
};

// An analyst asks: PlanJob gets a Quote, FetchReport gets Files, and the others get Statuses.

struct PlanEntry {
  std::string name;  // One of plan_settings().
  std::string value;
};

struct JobRequest {
  std::string description;
  std::vector<PlanEntry> plan;
  std::vector<std::string> banks;    // Empty for every bank that has joined.
  std::uint32_t quorum = 0;          // 0 for all of them.
  double deadline = 600;             // Seconds for a bank to answer, which allows for a restart.
  double approval_deadline = 86400;  // Seconds for its operator to decide.
  bool profile = false;              // The consortium's profile, in place of a model.
};

struct PlanJob {
  JobRequest request;
};

struct SubmitJob {
  JobRequest request;
};

struct ListJobs {
  std::string job;  // Empty for all.
};

struct CancelJob {
  std::string job;
};

struct FetchReport {
  std::string job;
};

struct BankQuote {
  std::string bank;
  bool connected = false;
  BankBudget budget;
  double cost = 0;      // In ε at the bank's δ.
  std::string problem;  // Why the bank is expected to refuse.
};

struct Quote {
  std::uint32_t runs = 0;
  std::uint32_t derived = 0;  // Runs whose training costs nothing.
  std::uint64_t quorum = 0;
  PerFold<double> folds{};  // In ε, at the job's δ where its noise is Gaussian.
  std::vector<BankQuote> banks;
};

enum class JobStage : std::uint8_t { queued, offered, running, finished, refused, failed, cancelled };
template <>
inline constexpr auto kNames<JobStage> =
    std::array{"queued", "offered", "running", "finished", "refused", "failed", "cancelled"};

inline bool has_ended(JobStage state) { return state >= JobStage::finished; }

struct JobStatus {
  std::string job;
  std::string analyst;
  std::string description;
  std::vector<std::string> banks;
  JobStage state = JobStage::queued;
  std::string detail;
};

struct Statuses {
  std::vector<JobStatus> jobs;
};

struct Files {
  std::vector<File> files;
};

/// The order is part of the protocol: add at the end.
using Message = std::variant<Refused, Join, Witness, Offer, Acceptance, Ask, Answers, End, Ended, PlanJob, SubmitJob,
                             ListJobs, CancelJob, FetchReport, Quote, Statuses, Files>;

struct Envelope {
  std::uint64_t request = 0;  // A reply repeats its request's number.
  Message message;
};

/// The version comes first, as two big-endian bytes, in this and every later protocol.
Bytes encode(const Envelope& envelope);
/// Safe on hostile bytes. Refuses another version by name.
Envelope decode_envelope(std::string_view bytes);

}  // namespace hanse
