// The one door out of a bank: nothing derived from rows leaves a participant except through Gate::answer().
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/audit/receipt.hpp"
#include "common/protocol/offer.hpp"
#include "participant/ledger_acts.hpp"
#include "participant/masks.hpp"
#include "participant/snapshot.hpp"

namespace hanse {

class Ledger;

/// A "no" whose text may go to the coordinator. Any other exception, such as a full disk, is for the operator only:
/// nothing was released, and the same call may be tried again.
class Refusal : public Error {
 public:
  using Error::Error;
};

struct Admission {
  enum class Verdict : std::uint8_t { accepted, awaiting_approval, refused };
  Verdict verdict = Verdict::refused;
  std::string reason;
  std::optional<Pledge> pledge;  // For an open job with secure aggregation.
};

struct Release {
  std::vector<Answer> answers;  // In the order asked.
  Receipt receipt;
  std::chrono::nanoseconds sync_time{};
};

struct JobEnd {
  std::string outcome;              // Such as finished, cancelled or failed.
  std::vector<std::string> models;  // SHA-256 of each model file, in hexadecimal.
};

/// Thread-safe. Calls take turns, so keep them off a thread that must send heartbeats.
class Gate {
 public:
  /// Opens the ledger and locks it. Throws if it is missing, damaged, in use, or behind its anchor or a receipt.
  explicit Gate(LedgerSettings settings);
  /// Makes a new ledger, marked as a simulation's, which the constructor refuses. A seed fixes noise and coins.
  static std::unique_ptr<Gate> for_simulation(LedgerSettings settings, std::shared_ptr<const Silo> silo,
                                              std::optional<std::string> seed);
  ~Gate();

  /// For take_snapshot(). Its key is secret.
  FoldRule fold_rule() const;
  /// Sets the data for jobs admitted from now on. Call it before the first admit(), and after each refresh.
  void load(Snapshot snapshot);

  /// Reserves the job's budget. Offer a job again to resume it, or to learn whether the operator has decided.
  Admission admit(const Offer& offer);
  /// Answers the whole batch or throws. What was answered before is repeated from the log, at no cost.
  /// With a masking, each answer has a share of the noise and is masked. Without, it has the whole noise.
  Release answer(const std::string& job, std::span<const Query> batch, const std::optional<Masking>& masking = {});
  /// Frees what the job had reserved. Ending a job twice, or one that was refused, changes nothing.
  Receipt finish(const std::string& job, const JobEnd& end);

  /// Takes a receipt from the coordinator, on connecting and after a job's end, and keeps it beside the log. Throws
  /// Refusal if it is not genuine. If the log is behind it, throws LedgerBehind and stays shut until the ledger is
  /// restored. Any other exception means only that the receipt was not saved.
  void witness(const Receipt& receipt);
  /// Logs what the operator approved or rejected meanwhile. admit() and answer() do so too.
  void apply_decisions();

  Receipt receipt() const;
  Balance balance() const;

 private:
  Gate(std::unique_ptr<Ledger> ledger, std::optional<std::string> seed);
  /// Runs `checks`. If they throw, logs the refusal and throws it as one.
  template <class Checks>
  void vet(const std::string& job, const std::string& analyst, Checks checks);
  Random randomness(const Query& query) const;
  std::vector<Answer> noised_sums(const Silo& silo, std::span<const Query* const> queries,
                                  const std::optional<Masks>& masks) const;
  /// Drops the silos and mask keys that no open job needs.
  void drop_unused();

  mutable std::mutex mutex_;
  std::unique_ptr<Ledger> ledger_;
  MaskKeys mask_keys_;
  std::optional<std::string> seed_;                             // Set by for_simulation() only.
  std::map<std::uint64_t, std::shared_ptr<const Silo>> silos_;  // By snapshot: the latest, and those of open jobs.
};

}  // namespace hanse
