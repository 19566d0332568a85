#include "common/audit/account.hpp"

#include <algorithm>

namespace hanse::audit {
namespace {

constexpr std::size_t kMostRuns = 10'000;
constexpr std::size_t kMostText = 2'000;
constexpr Epsilon kMostBudget{4'000'000 * Epsilon::kUnitsInOne};
// Below 2^51 units, a cost comes back from its decimal form unchanged.
constexpr std::int64_t kMostUnits = std::int64_t{1} << 51;

PerFold<Charge> operator+(PerFold<Charge> sum, const PerFold<Charge>& more) {
  for (std::size_t fold = 0; fold < sum.size(); ++fold) sum[fold] = sum[fold] + more[fold];
  return sum;
}

/// A limit in ε allows only Laplace noise. One in ρ allows both.
Cost less(const Cost& left, const Debit& debit) {
  const auto* epsilon = std::get_if<Epsilon>(&left);
  if (epsilon != nullptr && mechanism_of(debit.cost) == Mechanism::gaussian) {
    fail("run {} has no limit in rho for the {} fold, so it cannot use Gaussian noise", debit.run, name_of(debit.fold));
  }
  const Cost rest = epsilon ? Cost(*epsilon - std::get<Epsilon>(debit.cost)) : std::get<Rho>(left) - to_rho(debit.cost);
  if (units_of(rest) < 0) {
    fail("query {} of run {} would pass the run's limit for the {} fold, of which {} {} is left", debit.sequence,
         debit.run, name_of(debit.fold), epsilon ? "epsilon" : "rho", epsilon_or_rho(left));
  }
  return rest;
}

/// Whether a job uses Laplace noise only, and its ε alone stays within `limit`. That is tighter than going through ρ.
bool purely_within(const Offer& offer, Epsilon limit) {
  PerFold<Epsilon> sum{};
  for (const RunLimit& run : offer.runs) {
    for (std::size_t fold = 0; fold < sum.size(); ++fold) {
      if (mechanism_of(run.most[fold]) == Mechanism::gaussian) return false;
      sum[fold] = sum[fold] + std::get<Epsilon>(run.most[fold]);
    }
  }
  return std::ranges::max(sum) <= limit;
}

void check_kind(QueryKind kind, const std::vector<QueryKind>& allowed, std::string_view by) {
  if (!is_named(kind)) fail("a kind of query is unknown");
  if (!std::ranges::contains(allowed, kind)) fail("{} does not allow {} queries", by, name_of(kind));
}

void check_masked(const Masked& masked, QueryKind kind, const Offer& offer, const Peers& peers) {
  if (!offer.secure_aggregation) fail("the job's offer does not allow masked answers");
  if (kind == QueryKind::local_fit) fail("a local fit takes the whole noise, and is never masked");
  if (masked.banks < 1 || masked.banks > peers.banks.size()) {
    fail("the roster has {} banks, and the bank's policy pins {}", masked.banks, peers.banks.size());
  }
  if (masked.honest < 1 || masked.honest > peers.honest_among(masked.banks)) {
    fail("the noise would be split {} ways, and the bank's policy assumes {} honest in a roster of {}", masked.honest,
         peers.honest_among(masked.banks), masked.banks);
  }
}

}  // namespace

Charge dearest(const PerFold<Charge>& folds) { return std::ranges::max(folds); }

Charge Account::charge_of(const Cost& cost) const {
  if (terms_.delta > 0) return {to_rho(cost).units};
  if (mechanism_of(cost) == Mechanism::gaussian && units_of(cost) > 0) {
    fail("the bank's ledger has delta = 0, which allows Laplace noise only");
  }
  return {units_of(cost)};
}

Cost Account::cost_of(Charge charge) const {
  return terms_.delta > 0 ? Cost(Rho{charge.units}) : Epsilon{charge.units};
}

Charge Account::within(Epsilon epsilon) const {
  if (epsilon > kMostBudget) fail("a budget of {} is past the limit of {}", epsilon.value(), kMostBudget.value());
  return {terms_.delta > 0 ? rho_within(epsilon, terms_.delta).units : epsilon.units};
}

double Account::epsilon_of(Charge charge) const {
  return terms_.delta > 0 ? epsilon_at(Rho{charge.units}, terms_.delta) : Epsilon{charge.units}.value();
}

PerFold<Charge> Account::limits_of(const Offer& offer) const {
  PerFold<Charge> sum{};
  for (const RunLimit& limit : offer.runs) {
    for (std::size_t fold = 0; fold < sum.size(); ++fold) sum[fold] = sum[fold] + charge_of(limit.most[fold]);
  }
  return sum;
}

Charge Account::cost_of(const Offer& offer) const { return dearest(limits_of(offer)); }

Charge Account::committed_with(const PerFold<Charge>& more) const {
  if (partitions_.empty()) return spent_;
  std::map<std::size_t, PerFold<Charge>> reserved{{partitions_.size() - 1, more}};
  for (const std::string& name : open_) {
    const JobAccount& job = jobs_.at(name);
    reserved[job.partition] = reserved[job.partition] + job.reserved;
  }
  Charge total = spent_;
  for (const auto& [index, folds] : reserved)
    total = total + (dearest(partitions_[index] + folds) - dearest(partitions_[index]));
  return total;
}

const JobAccount* Account::find(const std::string& job) const {
  const auto found = jobs_.find(job);
  return found == jobs_.end() ? nullptr : &found->second;
}

void Account::check_offer(const Offer& offer) const {
  check_name(offer.job, "the job's name");
  if (find(offer.job) != nullptr) fail("the name {} was used for another job: choose a new one", offer.job);
  if (std::max({offer.analyst.size(), offer.description.size(), offer.schema_hash.size(), offer.kinds.size()}) >
      kMostText) {
    fail("the job's description or analyst is longer than {} bytes", kMostText);
  }
  if (offer.runs.empty() || offer.runs.size() > kMostRuns)
    fail("a job has 1 to {} runs, not {}", kMostRuns, offer.runs.size());
  std::set<std::uint32_t> runs;
  for (const RunLimit& limit : offer.runs) {
    if (!runs.insert(limit.run).second) fail("run {} has two limits", limit.run);
    for (const Cost& cost : limit.most) {
      if (units_of(cost) < 0 || units_of(cost) > kMostUnits) fail("a limit of run {} is out of range", limit.run);
    }
  }
  limits_of(offer);
}

void Account::check_affordable(const Offer& offer) const {
  for (const QueryKind kind : offer.kinds) check_kind(kind, policy_.queries, "the bank's policy");
  if (offer.secure_aggregation && policy_.peers.banks.empty())
    fail("the bank's policy does not allow secure aggregation");
  const Charge cost = cost_of(offer);
  if (policy_.job_limit && !purely_within(offer, *policy_.job_limit) && cost > within(*policy_.job_limit)) {
    fail("the job costs epsilon {:.9g}, and the bank's limit for one job is {}", epsilon_of(cost),
         policy_.job_limit->value());
  }
  if (committed_with(limits_of(offer)) > cap_) {
    fail("the job costs epsilon {:.9g}, and the bank's budget has {:.9g} left", epsilon_of(cost),
         epsilon_of(std::max(Charge{}, cap_ - committed())));
  }
}

void Account::check_debits(const JobAccount& job, std::span<const Debit> debits) const {
  if (job.state != JobState::open) {
    fail("job {} is {} at this bank{}{}", job.offer.job, name_of(job.state), job.reason.empty() ? "" : ": ",
         job.reason);
  }
  std::map<std::uint32_t, PerFold<Cost>> left;
  std::set<std::pair<std::uint32_t, std::uint32_t>> asked;
  PerFold<Charge> folds = partitions_[job.partition];
  for (const Debit& debit : debits) {
    if (job.answers.contains({debit.run, debit.sequence}) || !asked.emplace(debit.run, debit.sequence).second) {
      fail("query {} of run {} appears twice", debit.sequence, debit.run);
    }
    check_kind(debit.kind, policy_.queries, "the bank's policy");
    check_kind(debit.kind, job.offer.kinds, "the job's offer");
    if (debit.masked) check_masked(*debit.masked, debit.kind, job.offer, policy_.peers);
    if (!job.left.contains(debit.run)) fail("run {} is not in the job's offer", debit.run);
    if (units_of(debit.cost) <
        (mechanism_of(debit.cost) == Mechanism::laplace ? kLeastEpsilon.units : kLeastRho.units)) {
      fail("query {} of run {} costs less than the least charge", debit.sequence, debit.run);
    }
    const auto fold = std::to_underlying(debit.fold);
    folds.at(fold) = folds.at(fold) + charge_of(debit.cost);
    Cost& rest = left.try_emplace(debit.run, job.left.at(debit.run)).first->second[fold];
    rest = less(rest, debit);
  }
  const Charge spent = spent_ + (dearest(folds) - dearest(partitions_[job.partition]));
  if (spent > cap_) {
    fail("spending would reach epsilon {:.9g}, past the bank's budget of {:.9g}", epsilon_of(spent), epsilon_of(cap_));
  }
}

void Account::apply(const Event& event, std::uint64_t offset) {
  if (terms_.bank.empty() != std::holds_alternative<Created>(event)) fail("a log has one ledger entry, its first");
  if (const auto* answered = std::get_if<Answered>(&event)) return take(*answered, offset);
  std::visit(
      [this]<class Kind>(const Kind& one) {
        if constexpr (!std::same_as<Kind, Answered> && !std::same_as<Kind, Signer> && !std::same_as<Kind, Refused> &&
                      !std::same_as<Kind, Recovered> && !std::same_as<Kind, Seal>)
          take(one);
      },
      event);
}

JobAccount& Account::job_named(const std::string& job) {
  if (find(job) == nullptr) fail("no job of that name was offered");
  return jobs_.at(job);
}

void Account::take(const Created& created) {
  check_name(created.bank, "the bank's name");
  if (!(created.delta >= 0 && created.delta < 1)) fail("delta is {}: it must be from 0 to below 1", created.delta);
  terms_ = created;
}

void Account::take(const PolicySet& policy) {
  if (policy.peers.honest > policy.peers.banks.size()) fail("a policy assumes more banks honest than it pins");
  policy_ = policy;
  cap_ = within(std::min(terms_.budget, policy_.budget));
}

void Account::take(const BudgetRaised& raised) {
  terms_.budget = raised.budget;
  take(policy_);
}

void Account::take(const DataLoaded& data) {
  if (data.folds_by.empty() || data.folds_by != data_.folds_by) partitions_.emplace_back();
  data_ = data;
  ++snapshot_;
}

void Account::take(const Offered& offered) {
  check_offer(offered.offer);
  jobs_[offered.offer.job].offer = offered.offer;
  order_.push_back(offered.offer.job);
}

void Account::take(const JobMoved& moved) {
  JobAccount& job = job_named(moved.job);
  if (!may_move(job.state, moved.state) ||
      (moved.state == JobState::open && policy_.approval && job.state != JobState::approved)) {
    fail("job {} cannot go from {} to {}", moved.job, name_of(job.state), name_of(moved.state));
  }
  if (moved.state != JobState::open) return close(job, moved.state, moved.reason);
  if (data_.tag.empty()) fail("job {} was opened with no data loaded", moved.job);
  check_affordable(job.offer);
  job.state = JobState::open;
  job.snapshot = snapshot_;
  job.partition = partitions_.size() - 1;
  job.reserved = limits_of(job.offer);
  for (const RunLimit& limit : job.offer.runs) job.left[limit.run] = limit.most;
  open_.insert(moved.job);
}

void Account::take(const Answered& answered, std::uint64_t offset) {
  JobAccount& job = job_named(answered.job);
  const Debit& debit = answered.debit;
  if (answered.unit != terms_.unit) fail("an answer protects another unit than the ledger does");
  check_debits(job, {&debit, 1});
  const auto fold = std::to_underlying(debit.fold);
  Cost& left = job.left.at(debit.run)[fold];
  const Charge reserved_before = charge_of(left);
  left = less(left, debit);
  job.reserved[fold] = job.reserved[fold] - reserved_before + charge_of(left);
  job.spent[fold] = job.spent[fold] + charge_of(debit.cost);
  job.answers.emplace(std::pair(debit.run, debit.sequence), offset);
  if (debit.masked) ++masked_answers_;
  PerFold<Charge>& folds = partitions_[job.partition];
  spent_ = spent_ - dearest(folds);
  folds[fold] = folds[fold] + charge_of(debit.cost);
  spent_ = spent_ + dearest(folds);
}

void Account::take(const Ended& ended) {
  JobAccount& job = job_named(ended.job);
  if (job.state == JobState::ended) fail("job {} ends twice", ended.job);
  close(job, JobState::ended, "");
}

void Account::take(const Restored& restored) {
  spent_ = spent_ + charge_of(restored.charge);
  // The folds of the lost spending are unknown, so nothing that follows may shelter under a dearer fold.
  data_ = {};
  while (!open_.empty()) close(jobs_.at(*open_.begin()), JobState::stopped, "the ledger was restored from a backup");
}

void Account::close(JobAccount& job, JobState state, const std::string& reason) {
  job.state = state;
  job.reason = reason;
  job.left.clear();
  job.reserved = {};
  open_.erase(job.offer.job);
}

bool may_move(JobState from, JobState to) {
  if (to == JobState::approved) return from == JobState::pending;
  if (to == JobState::stopped) return from == JobState::open;
  return (to == JobState::open || to == JobState::rejected) &&
         (from == JobState::pending || from == JobState::approved);
}

}  // namespace hanse::audit
