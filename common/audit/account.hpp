// What a log adds up to: the bank's spending, its jobs and what they have reserved. The bank checks a request with the
// same rules that an auditor replays.
#pragma once

#include <boost/container/flat_map.hpp>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "common/audit/entry.hpp"

namespace hanse::audit {

/// A cost in the ledger's own units: those of ε where δ = 0, and else those of ρ.
using Charge = Amount<1>;

struct JobAccount {
  Offer offer;
  JobState state = JobState::pending;
  std::string reason;          // For its state.
  std::uint64_t snapshot = 0;  // From 1, once it has been opened.
  std::size_t partition = 0;
  std::map<std::uint32_t, PerFold<Cost>> left;  // By run, while it is open.
  PerFold<Charge> reserved{};
  PerFold<Charge> spent{};
  /// Where in the log each answer's line starts, by run and sequence.
  boost::container::flat_map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> answers;
};

class Account {
 public:
  /// Throws if the event breaks a rule. `offset` is where its line starts.
  void apply(const Event& event, std::uint64_t offset);

  /// Each throws the reason why apply() would not take the matching event.
  void check_offer(const Offer& offer) const;
  void check_affordable(const Offer& offer) const;
  void check_debits(const JobAccount& job, std::span<const Debit> debits) const;

  const Created& terms() const { return terms_; }
  const PolicySet& policy() const { return policy_; }
  const DataLoaded& data() const { return data_; }
  std::uint64_t snapshot() const { return snapshot_; }
  const JobAccount* find(const std::string& job) const;
  const std::vector<std::string>& jobs() const { return order_; }
  const std::set<std::string>& open_jobs() const { return open_; }
  /// How many answers had only a share of the noise, so that the guarantee rests on other banks.
  std::size_t masked_answers() const { return masked_answers_; }

  /// The lower of the ledger's budget and the policy's.
  Charge cap() const { return cap_; }
  Charge spent() const { return spent_; }
  /// What will have been spent if every open job spends all it may.
  Charge committed() const { return committed_with({}); }
  Charge cost_of(const Offer& offer) const;

  Charge charge_of(const Cost& cost) const;
  Cost cost_of(Charge charge) const;
  /// The most that may be charged within (ε, δ), and the ε that a charge amounts to.
  Charge within(Epsilon epsilon) const;
  double epsilon_of(Charge charge) const;

 private:
  void take(const Created& created);
  void take(const PolicySet& policy);
  void take(const DataLoaded& data);
  void take(const Offered& offered);
  void take(const JobMoved& moved);
  void take(const Answered& answered, std::uint64_t offset);
  void take(const Ended& ended);
  void take(const BudgetRaised& raised);
  void take(const Restored& restored);

  JobAccount& job_named(const std::string& job);
  void close(JobAccount& job, JobState state, const std::string& reason);
  PerFold<Charge> limits_of(const Offer& offer) const;
  Charge committed_with(const PerFold<Charge>& more) const;

  Created terms_;
  PolicySet policy_;
  DataLoaded data_;
  std::uint64_t snapshot_ = 0;
  Charge cap_;
  Charge spent_;
  /// Spending by fold, for each stretch of time in which no unit could change its fold. A stretch costs its dearest
  /// fold, and stretches add up.
  std::vector<PerFold<Charge>> partitions_;
  std::map<std::string, JobAccount> jobs_;
  std::vector<std::string> order_;
  std::set<std::string> open_;
  std::size_t masked_answers_ = 0;
};

Charge dearest(const PerFold<Charge>& folds);
bool may_move(JobState from, JobState to);

}  // namespace hanse::audit
