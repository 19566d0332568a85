#include "participant/gate.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "common/privacy/noise_share.hpp"
#include "participant/ledger.hpp"
#include "participant/queries/sums.hpp"

namespace hanse {
namespace {

using namespace audit;
using Lock = std::scoped_lock<std::mutex>;

constexpr std::size_t kMostValuesInBatch = 1 << 24;
constexpr std::size_t kMostModelsForRun = 16;

std::string hash_of(const Query& query) { return to_hex(sha256(encode(query))); }

MaskKeys mask_keys_of(const Ledger& ledger) {
  const LedgerSettings& settings = ledger.settings();
  return {ledger.account().terms().simulation ? "" : settings.folder / kMaskKeysName, settings.keyring,
          settings.policy.peers};
}

/// As the log has them, which mends text that is not UTF-8.
bool same(const Offer& one, const Offer& other) {
  return encode(Entry{.event = Offered{one}}) == encode(Entry{.event = Offered{other}});
}

}  // namespace

Release Gate::answer(const std::string& job, std::span<const Query> batch, const std::optional<Masking>& masking) {
  const Lock lock(mutex_);
  ledger_->apply_decisions();
  const Account& account = ledger_->account();
  const JobAccount* held = account.find(job);
  const std::string analyst = held != nullptr ? held->offer.analyst : "";
  vet(job, analyst, [&] {
    if (held == nullptr) fail("the job was never offered to this bank");
  });
  auto count = [values = std::size_t{0}](std::size_t more) mutable {
    values += more;
    if (values > kMostValuesInBatch) fail("a batch's answers may have {} values at most", kMostValuesInBatch);
  };
  const auto masked = masking ? std::optional(summary_of(*masking)) : std::nullopt;
  const auto debit_of = [&](const Query* query) {
    return Debit{query->run, query->sequence, query->kind(), query->fold, query->cost, masked};
  };

  // A query that was answered before gets the same bytes again, and only if it is the same query, masked alike.
  Release release{.answers = std::vector<Answer>(batch.size())};
  std::vector<const Query*> fresh;
  for (const Query& query : batch) {
    const auto place = held->answers.find({query.run, query.sequence});
    if (place == held->answers.end()) {
      fresh.push_back(&query);
      continue;
    }
    Answered stored = ledger_->answer_at(place->second);
    vet(job, analyst, [&] {
      if (stored.query != hash_of(query) || stored.debit.masked != masked) {
        fail("query {} of run {} was answered before, with other content or masks", query.sequence, query.run);
      }
      count(stored.answer.values.size());
    });
    release.answers[&query - batch.data()] = std::move(stored.answer);
  }

  std::vector<Event> entries;
  if (!fresh.empty()) {
    // The policy, the run's limit and the lifetime budget must allow every query. None of this looks at a row.
    std::optional<Masks> masks;
    vet(job, analyst, [&] {
      std::vector<Debit> debits(fresh.size());
      std::ranges::transform(fresh, debits.begin(), debit_of);
      account.check_debits(*held, debits);
      for (const Query* query : fresh) {
        check(*query, silos_.at(held->snapshot)->schema());
        count(shape_of(*query).size);
      }
      if (masking) masks = mask_keys_.masks(job, *masking);
    });
    std::vector<Answer> answers = noised_sums(*silos_.at(held->snapshot), fresh, masks);
    for (std::size_t index = 0; index < fresh.size(); ++index) {
      const Query& query = *fresh[index];
      entries.emplace_back(
          Answered{job, debit_of(&query), query.purpose, account.terms().unit, hash_of(query), answers[index]});
      release.answers[&query - batch.data()] = std::move(answers[index]);
    }
  }

  // Debits and answers reach the disk before any answer is returned. If they cannot, this throws.
  release.sync_time = ledger_->commit(std::move(entries));
  release.receipt = ledger_->receipt();
  return release;
}

/// The only place where an exact sum becomes an answer.
std::vector<Answer> Gate::noised_sums(const Silo& silo, std::span<const Query* const> queries,
                                      const std::optional<Masks>& masks) const {
  std::vector<Random> randoms;
  std::vector<Question> questions;
  for (const Query* query : queries) {
    randoms.push_back(randomness(*query));
    questions.push_back({.query = query, .coin_key = randoms.back()()});
  }
  const std::vector<ExactSum> sums = bounded_sums(silo, questions);
  std::vector<Answer> answers(queries.size());
  tbb::parallel_for(std::size_t{0}, queries.size(), [&](std::size_t index) {
    const Query& query = *queries[index];
    std::vector<std::int64_t>& values = answers[index].values = sums[index].values;
    if (masks) {
      NoiseShare(shape_of(query).sensitivity, query.cost, masks->shares()).add_to(values, randoms[index]);
      masks->apply(hash_of(query), values);
    } else {
      const Noise noise(shape_of(query).sensitivity, query.cost);
      for (std::int64_t& value : values) value += noise.draw(randoms[index]);
    }
  });
  return answers;
}

Random Gate::randomness(const Query& query) const {
  if (!seed_) return Random::secret();
  return Random::seeded(
      fmt::format("{}\n{}\n{}\n{}", *seed_, ledger_->account().terms().bank, query.run, query.sequence));
}

template <class Checks>
void Gate::vet(const std::string& job, const std::string& analyst, Checks checks) {
  try {
    checks();
  } catch (const Error& error) {
    ledger_->refuse({job, analyst, error.what()});
    throw Refusal(error.what());
  }
}

Admission Gate::admit(const Offer& offer) try {
  const Lock lock(mutex_);
  if (!silos_.contains(ledger_->account().snapshot())) fail("no data is loaded");
  ledger_->apply_decisions();
  const Account& account = ledger_->account();
  const JobAccount* known = account.find(offer.job);
  const bool resumed = known != nullptr && known->snapshot > 0;
  vet(offer.job, offer.analyst, [&] {
    if (known == nullptr) ledger_->check_room_for_offers();
    if (known == nullptr || known->offer.kinds != offer.kinds || !same(known->offer, offer)) account.check_offer(offer);
    if (resumed) return;
    if (known != nullptr && !may_move(known->state, JobState::open)) {
      fail("job {} was {} at this bank", offer.job, name_of(known->state));
    }
    if (offer.schema_hash != silos_.at(account.snapshot())->schema().hash()) fail("the job's schema is not the bank's");
    account.check_affordable(offer);
  });
  const bool waits = !resumed && account.policy().approval && (known == nullptr || known->state != JobState::approved);
  std::vector<Event> entries;
  if (known == nullptr) entries.emplace_back(Offered{offer});
  if (!resumed && !waits) entries.emplace_back(JobMoved{offer.job, JobState::open});
  if (!resumed && !waits && offer.secure_aggregation) mask_keys_.create(offer.job);
  ledger_->commit(std::move(entries));
  if (waits) return {Admission::Verdict::awaiting_approval, "the bank's operator has yet to approve the job"};
  return {.verdict = Admission::Verdict::accepted, .pledge = mask_keys_.pledge(offer.job)};
} catch (const Refusal& refusal) {
  return {Admission::Verdict::refused, refusal.what()};
}

Receipt Gate::finish(const std::string& job, const JobEnd& end) {
  const Lock lock(mutex_);
  const JobAccount* held = ledger_->account().find(job);
  if (held != nullptr && held->state != JobState::ended) {
    vet(job, held->offer.analyst, [&] {
      if (end.models.size() > kMostModelsForRun * held->offer.runs.size() ||
          !std::ranges::all_of(end.models, is_safe_name)) {
        fail("a job's end lists the SHA-256 hashes of at most {} models a run", kMostModelsForRun);
      }
    });
    ledger_->commit({Ended{job, end.outcome.substr(0, 400), end.models}});
    drop_unused();
  }
  ledger_->keep(ledger_->receipt());
  return ledger_->receipt();
}

void Gate::load(Snapshot snapshot) {
  require_private_behaviours(snapshot.silo->schema());
  const Lock lock(mutex_);
  const Account& account = ledger_->account();
  if (snapshot.silo->unit() != account.terms().unit) {
    fail("the ledger protects each {} for life, but the schema's unit is the {}: check its customer column",
         name_of(account.terms().unit), name_of(snapshot.silo->unit()));
  }
  const bool refreshed = snapshot.entry.tag != account.data().tag;
  const std::uint64_t number = account.snapshot() + (refreshed ? 1 : 0);
  std::vector<Event> entries;
  if (refreshed) entries.emplace_back(snapshot.entry);
  for (const std::string& job : account.open_jobs()) {
    const std::uint64_t pinned = account.find(job)->snapshot;
    if (pinned != number && !silos_.contains(pinned)) {
      entries.emplace_back(JobMoved{job, JobState::stopped, "the bank restarted with refreshed data"});
    }
  }
  // Set first: the entry may reach the log even though the anchor then fails.
  silos_[number] = std::move(snapshot.silo);
  ledger_->commit(std::move(entries));
  drop_unused();
}

void Gate::drop_unused() {
  const Account& account = ledger_->account();
  std::erase_if(silos_, [&](const auto& silo) {
    const auto pins = [&](const std::string& job) { return account.find(job)->snapshot == silo.first; };
    return silo.first != account.snapshot() && std::ranges::none_of(account.open_jobs(), pins);
  });
  mask_keys_.keep_only(account.open_jobs());
}

void Gate::witness(const Receipt& receipt) {
  const Lock lock(mutex_);
  vet("", "", [&] {
    if (receipt.bank != ledger_->account().terms().bank) fail("the receipt is another bank's");
    ReceiptChecker(ledger_->settings().keyring->current()->trust).check(receipt);
  });
  ledger_->keep(receipt);
}

Gate::Gate(LedgerSettings settings) : Gate(std::make_unique<Ledger>(std::move(settings)), std::nullopt) {
  ledger_->start();
}

Gate::Gate(std::unique_ptr<Ledger> ledger, std::optional<std::string> seed)
    : ledger_(std::move(ledger)), mask_keys_(mask_keys_of(*ledger_)), seed_(std::move(seed)) {}

std::unique_ptr<Gate> Gate::for_simulation(LedgerSettings settings, std::shared_ptr<const Silo> silo,
                                           std::optional<std::string> seed) {
  auto ledger = Ledger::create(std::move(settings), {.unit = silo->unit(), .simulation = true}, {});
  std::unique_ptr<Gate> gate(new Gate(std::move(ledger), std::move(seed)));
  gate->load({std::move(silo), {.tag = "simulation"}});
  return gate;
}

Gate::~Gate() = default;

FoldRule Gate::fold_rule() const { return ledger_->fold_rule(); }

void Gate::apply_decisions() {
  const Lock lock(mutex_);
  ledger_->apply_decisions();
  drop_unused();
}

Receipt Gate::receipt() const {
  const Lock lock(mutex_);
  return ledger_->receipt();
}

Balance Gate::balance() const {
  const Lock lock(mutex_);
  return balance_of(ledger_->account());
}

}  // namespace hanse
