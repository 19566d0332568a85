#include "participant/ledger.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "common/privacy/random.hpp"

namespace hanse {
namespace {

using namespace audit;

// Refusals and offers cost a coordinator no budget, so each has a daily share of the disk.
constexpr std::uint64_t kDailyRefusalBytes = 256 << 10;
constexpr std::uint64_t kDailyOfferBytes = 8 << 20;
constexpr std::string_view kKeyTitle = "hanse ledger key 1\n";

std::string key_check(const Bytes& key) { return to_hex(sha256("hanse key check\n" + key)); }

void check_own_pin(const Peers& peers, const std::string& bank) {
  if (!peers.banks.empty() && !std::ranges::contains(peers.banks, bank, &Pin::bank)) {
    fail("the policy's banks for secure aggregation lack this one: add {} with its key's fingerprint", bank);
  }
}

std::string behind(const Log& log, std::uint64_t entries, std::string_view evidence) {
  return fmt::format(
      "the ledger has {} lines and lacks line {} as {} records it, so it is an old copy or was changed. "
      "Put the current one back, or run `hanse participant restore`",
      log.lines(), entries, evidence);
}

}  // namespace

Log read_ledger(const std::filesystem::path& folder) {
  const auto path = existing_log(folder);
  std::ifstream text(path, std::ios::binary);
  if (!text) fail("cannot read {}: {}", path.string(), std::strerror(errno));
  try {
    // The authority is left out, so that a ledger outlives it.
    return read_log(text, std::nullopt).log;
  } catch (const Error& error) {
    fail("{} is damaged: {}. Copy it back from a backup and run `hanse participant restore`", path.string(),
         error.what());
  }
}

Balance balance_of(const Account& account) {
  const double spent = account.epsilon_of(account.spent());
  const Charge committed = account.committed();
  return {.budget = std::min(account.terms().budget, account.policy().budget).value(),
          .delta = account.terms().delta,
          .spent = spent,
          .reserved = account.epsilon_of(committed) - spent,
          .left = account.epsilon_of(std::max(Charge{}, account.cap() - committed))};
}

Ledger::Ledger(LedgerSettings settings, FoldRule folds)
    : settings_(std::move(settings)), file_(settings_.folder), folds_(std::move(folds)) {}

Ledger::Ledger(LedgerSettings settings) : Ledger(std::move(settings), {}) {
  log_ = read_ledger(settings_.folder);
  const Created& terms = account().terms();
  const Identity own = settings_.keyring->current()->identity;
  if (terms.simulation) fail("{} is a simulation's ledger: a bank needs one of its own", file_.path().string());
  if (own != Identity{terms.bank, Role::bank}) {
    fail("{} is the ledger of the bank {}, but the certificate is for the {} {}", file_.path().string(), terms.bank,
         name_of(own.role), own.name);
  }
  check_own_pin(settings_.policy.peers, own.name);
  if (settings_.policy.delta != terms.delta) {
    fail("the policy has delta = {}, but the ledger's is {} for life: set it back", settings_.policy.delta,
         terms.delta);
  }
  const Bytes key = parse_file(settings_.folder / kKeyName, [&](const std::string& text) {
    Bytes found = from_hex(text.starts_with(kKeyTitle) ? text.substr(kKeyTitle.size()) : "");
    if (key_check(found) != terms.key_check) fail("it is not this ledger's key: copy that back from a backup");
    return found;
  });
  folds_ = {.key = key, .validation = terms.validation_share, .test = terms.test_share};
}

std::unique_ptr<Ledger> Ledger::create(LedgerSettings settings, Created terms, FoldRule folds) {
  const auto folder = settings.folder;
  for (const auto& trace : {folder / kLogName, folder / kKeyName, folder / kReceiptsName, settings.anchor}) {
    if (exists(trace))
      fail("{} exists, so this bank has a ledger already, and a second would reset its budget", trace.string());
  }
  const auto own = settings.keyring->current();
  if (own->identity.role != Role::bank) fail("the certificate of {} is not a bank's", own->identity.name);
  if (settings.policy.budget <= Epsilon{}) fail("a ledger needs a budget");
  check_own_pin(settings.policy.peers, own->identity.name);
  if (!(folds.validation >= 0 && folds.test >= 0 && folds.validation + folds.test < 1)) {
    fail("the validation and test folds take {} and {} of the rows: together they must leave some for training",
         folds.validation, folds.test);
  }
  if (folds.key.empty()) {
    folds.key.resize(32);
    Random::secret().fill(std::as_writable_bytes(std::span(folds.key)));
  }
  terms = {.bank = own->identity.name,
           .unit = terms.unit,
           .budget = settings.policy.budget,
           .delta = settings.policy.delta,
           .validation_share = folds.validation,
           .test_share = folds.test,
           .key_check = key_check(folds.key),
           .simulation = terms.simulation};
  // Whatever can fail for a mistake in the settings comes first, so that it leaves no half-made ledger.
  Account trial;
  trial.apply(terms, 0);
  trial.within(terms.budget);
  const bool durable = !terms.simulation;
  if (durable) own->trust.verify(own->chain);
  write_file(folder / kAuthorityName, to_pem(own->trust.authorities()), {.replace = true, .durable = durable});
  if (!settings.anchor.empty()) write_file(settings.anchor, encode(Anchor{.head = "0"}));
  if (durable) {
    write_file(folder / kKeyName, std::string(kKeyTitle) + to_hex(folds.key), {.owner_only = true});
    create_directory(folder / kDecisionsName);
  }
  write_file(folder / kLogName, "", {.durable = durable});
  std::unique_ptr<Ledger> ledger(new Ledger(std::move(settings), std::move(folds)));
  ledger->mend_and_commit({terms});
  return ledger;
}

std::optional<Receipt> Ledger::receipt_ahead() const {
  const auto path = settings_.folder / kReceiptsName;
  if (!exists(path)) return std::nullopt;
  for (const Receipt& receipt : read_receipts(path)) {
    if (lacks(receipt)) return receipt;
  }
  return std::nullopt;
}

void Ledger::check_evidence() const {
  if (const auto receipt = receipt_ahead())
    fail("{}", behind(log_, receipt->entries, "a receipt that this bank signed"));
  if (exists(settings_.anchor)) {
    const Anchor anchor = read_anchor(settings_.anchor);
    if (lacks(anchor)) fail("{}", behind(log_, anchor.entries, "the anchor " + settings_.anchor.string()));
  } else if (account().policy().anchored && !settings_.anchor.empty()) {
    fail("the anchor {} is missing: put it back, or take it out of the settings for one start to make a new one",
         settings_.anchor.string());
  }
}

void Ledger::start(std::vector<Event> first) {
  check_evidence();
  if (first.empty() && settings_.policy.budget > account().terms().budget) {
    fail("the policy has a budget of {}, but the ledger's is {}: set it back, or run `hanse participant raise-budget`",
         settings_.policy.budget.value(), account().terms().budget.value());
  }
  mend_and_commit(std::move(first));
}

void Ledger::restore(std::string by, std::string reason) {
  std::optional<Anchor> anchor;
  try {
    anchor = read_anchor(settings_.anchor);
  } catch (const Error&) {
    anchor.reset();  // With no anchor to go by, the whole budget is charged.
  }
  const auto receipt = receipt_ahead();
  if (anchor && !lacks(*anchor) && !receipt)
    fail("the ledger is as far on as its anchor, so there is nothing to restore");
  const bool bounded = anchor && lacks(*anchor) && (!receipt || receipt->time <= anchor->time);
  const Charge most =
      bounded ? anchor->committed : account().within(std::max(account().terms().budget, settings_.policy.budget));
  const Charge unknown = std::max(Charge{}, most - account().spent());
  mend_and_commit({Restored{.charge = account().cost_of(unknown), .by = std::move(by), .reason = std::move(reason)}});
}

void Ledger::mend_and_commit(std::vector<Event> events) {
  const auto& anchor = settings_.anchor;
  if (!anchor.empty()) {
    const Receipt& last = receipt();
    if (!exists(anchor)) write_file(anchor, encode(Anchor{last.entries, last.head, last.time, account().committed()}));
    if (!anchor_lock_.emplace(anchor, O_RDWR).lock())
      fail("the anchor {} is in use by another process", anchor.string());
  }
  if (const std::uint64_t dropped = file_.keep(log_.bytes()); dropped > 0) events.emplace_back(Recovered{dropped});
  const Policy& policy = settings_.policy;
  const PolicySet set{policy.budget, policy.job_limit, policy.queries, policy.approval, !anchor.empty(), policy.peers};
  if (set != account().policy()) events.emplace_back(set);
  commit(std::move(events));
}

const Credentials& Ledger::signer(Moment now) {
  if (auto current = settings_.keyring->current(); current != signer_) {
    signer_standing_ = current->trust.standing(current->chain);
    signer_chain_ = to_pem(current->chain);
    signer_ = std::move(current);
  }
  if (signer_standing_.revoked || now < signer_standing_.from || now > signer_standing_.until) {
    fail("this bank's certificate is {}, so it cannot sign its log: have it renewed",
         signer_standing_.revoked ? "revoked" : "expired or not yet valid");
  }
  return *signer_;
}

std::chrono::nanoseconds Ledger::commit(std::vector<Event> events) {
  if (!shut_.empty()) throw LedgerBehind(shut_);
  std::chrono::nanoseconds sync_time{};
  if (!events.empty()) {
    const Moment now = moment_now();
    const Credentials& own = signer(now);
    if (signer_chain_ != receipt().by_bank.chain) events.emplace_back(Signer{signer_chain_});
    std::vector<Line> lines;
    std::string text;
    const auto add = [&](Event event) {
      Entry entry{log_.lines() + lines.size() + 1, now, lines.empty() ? log_.head() : lines.back().hash,
                  std::move(event)};
      const std::string line = encode(entry);
      lines.push_back({std::move(entry), log_.bytes() + text.size(), line.size() + 1, to_hex(sha256(line))});
      text.append(line).push_back('\n');
    };
    for (Event& event : events) add(std::move(event));
    const Receipt sealed{own.identity.name, lines.back().entry.line, lines.back().hash, now};
    add(Seal{to_hex(own.key.sign(statement(sealed, Role::bank)))});
    sync_time = file_.append(text);
    shut_ = "the ledger in memory fell behind its log: restart";
    log_.add(lines);
    shut_.clear();
  }
  move_anchor();
  return sync_time;
}

void Ledger::move_anchor() {
  if (settings_.anchor.empty()) return;
  const Anchor anchor{receipt().entries, receipt().head, receipt().time, account().committed()};
  if (anchor == anchor_) return;
  // An anchor that lags after a power cut still bounds the spending, so only a new reservation needs a sync.
  const bool sync = !anchor_ || anchor.committed > anchor_->committed;
  const Descriptor file(settings_.anchor, O_WRONLY);
  if (!file.write_at(0, encode(anchor)) || (sync && fdatasync(file.get()) != 0)) {
    fail("cannot write the anchor {}: {}", settings_.anchor.string(), std::strerror(errno));
  }
  anchor_ = anchor;
}

void Ledger::refuse(Refused refused) {
  for (std::string* name : {&refused.job, &refused.analyst}) name->resize(std::min<std::size_t>(name->size(), 64));
  refused.reason.resize(std::min<std::size_t>(refused.reason.size(), 400));
  if ((refused.job == last_refusal_.job && refused.reason == last_refusal_.reason) ||
      log_.unpaid_today(moment_now()).refusals >= kDailyRefusalBytes) {
    ++unlogged_refusals_;
    return;
  }
  refused.unlogged = unlogged_refusals_;
  commit({refused});
  unlogged_refusals_ = 0;
  last_refusal_ = std::move(refused);
}

void Ledger::check_room_for_offers() const {
  if (log_.unpaid_today(moment_now()).jobs >= kDailyOfferBytes) fail("the bank takes no more jobs until midnight UTC");
}

void Ledger::apply_decisions() {
  std::error_code none_in_a_simulation;
  for (const auto& file :
       std::filesystem::directory_iterator(settings_.folder / kDecisionsName, none_in_a_simulation)) {
    const bool approved = file.path().extension() == ".approved";
    if (!approved && file.path().extension() != ".rejected") continue;
    if (const JobAccount* job = account().find(file.path().stem())) {
      const JobState refusal = job->state == JobState::open ? JobState::stopped : JobState::rejected;
      const JobMoved moved{job->offer.job, approved ? JobState::approved : refusal, read_file(file.path())};
      if (may_move(job->state, moved.state)) commit({moved});
    }
    remove(file.path());
  }
}

void Ledger::keep(const Receipt& receipt) {
  if (!shut_.empty()) throw LedgerBehind(shut_);
  const Coverage coverage = log_.coverage(receipt.entries, receipt.head, receipt.time);
  const auto path = settings_.folder / kReceiptsName;
  const WriteOptions options{.replace = true, .durable = !account().terms().simulation};
  if (coverage == Coverage::missing) {
    shut_ = behind(log_, receipt.entries, "a receipt that this bank signed");
    try {
      write_file(path, encode(receipt) + '\n', options);
    } catch (const Error& error) {
      shut_ += fmt::format(". The receipt was not saved: {}", error.what());
    }
    throw LedgerBehind(shut_);
  }
  // The file has the furthest receipt that the coordinator signed, and the furthest of all.
  if (coverage != Coverage::held) return;
  std::vector<Receipt> known = exists(path) ? read_receipts(path) : std::vector<Receipt>{};
  const auto supersedes = [](const Receipt& one, const Receipt& other) {
    return one.entries >= other.entries && (one.by_coordinator || !other.by_coordinator);
  };
  std::erase_if(known,
                [&](const Receipt& old) { return log_.coverage(old.entries, old.head, old.time) != Coverage::held; });
  if (std::ranges::any_of(known, [&](const Receipt& old) { return supersedes(old, receipt); })) return;
  std::string text;
  for (const Receipt& old : known) text += supersedes(receipt, old) ? "" : encode(old) + '\n';
  write_file(path, text + encode(receipt) + '\n', options);
}

Answered Ledger::answer_at(std::uint64_t offset) const {
  Entry entry = decode_entry(file_.line_at(offset));
  if (auto* answered = std::get_if<Answered>(&entry.event)) return std::move(*answered);
  fail("{} was changed while in use", file_.path().string());
}

}  // namespace hanse
