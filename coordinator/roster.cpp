#include "coordinator/roster.hpp"

#include <condition_variable>

#include "common/base/log.hpp"
#include "common/base/printable.hpp"
#include "common/net/exchange.hpp"
#include "common/net/frames.hpp"
#include "coordinator/bank_file.hpp"

namespace hanse {
namespace {

// Saving syncs the disk, which would slow every round.
constexpr std::chrono::seconds kBetweenSaves{1};

void take_receipt(const std::string& line, const std::string& bank, ReceiptChecker& checker, BankFile& file) {
  Receipt receipt = decode_receipt(line);
  if (receipt.bank != bank) fail("{} sent a receipt in another name", bank);
  checker.check(receipt);
  file.set(std::move(receipt));
}

bool is_trusted(const Chain& chain, const Trust& trust) try {
  trust.verify(chain);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

Roster::Roster(std::filesystem::path folder, std::shared_ptr<Keyring> keyring, std::string schema_hash)
    : folder_(std::move(folder)), keyring_(std::move(keyring)), schema_hash_(std::move(schema_hash)) {
  if (folder_.empty() || !exists(folder_)) return;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    seats_[entry.path().filename()].file = std::make_shared<BankFile>(entry.path());
  }
}

Roster::~Roster() = default;

void Roster::converse(Link& link) {
  const std::string& bank = link.peer().name;
  const auto opening = receive(link, kDefaultSilence);
  if (!opening) fail("{} connected and did not join", bank);
  const auto* join = std::get_if<Join>(&opening->message);
  if (join == nullptr) fail("{} has the role bank, which may only join and answer", bank);
  if (join->schema_hash != schema_hash_) {
    fail("{} has the schema {:.12}, and the consortium's is {:.12}: use the agreed schema file", bank,
         printable(join->schema_hash), schema_hash_);
  }
  if (join->only_checking) return send(link, Witness{});

  const auto file = take_seat(link);
  const auto leave = [&] {
    file->save();
    const std::lock_guard lock(mutex_);
    seats_[bank].link = nullptr;
    seats_[bank].greeted = false;
  };
  try {
    file->set(join->budget);
    file->set(link.peer_chain());
    attend(link, *file);
  } catch (...) {
    leave();
    throw;
  }
}

std::shared_ptr<BankFile> Roster::take_seat(Link& link) {
  const std::string& bank = link.peer().name;
  const std::lock_guard lock(mutex_);
  Seat& seat = seats_[bank];
  if (seat.link != nullptr) fail("{} is connected already: one daemon speaks for a bank", bank);
  if (!seat.file) seat.file = std::make_shared<BankFile>(folder_.empty() ? folder_ : folder_ / bank);
  seat.link = &link;
  return seat.file;
}

void Roster::attend(Link& link, BankFile& file) {
  const std::string& bank = link.peer().name;
  send(link, file.witness(*keyring_->current()));
  file.save();
  {
    const std::lock_guard lock(mutex_);
    Seat& seat = seats_[bank];
    seat.greeted = true;
    for (const auto& [number, request] : seat.requests) link.send(*request.bytes);
  }
  log_info("bank joined", {{"bank", bank}});
  ReceiptChecker checker(keyring_->current()->trust);
  for (auto saved = Clock::now();;) {
    if (auto reply = receive(link, kBetweenSaves)) {
      if (const auto* answers = std::get_if<Answers>(&reply->message))
        take_receipt(answers->receipt, bank, checker, file);
      if (const auto* acceptance = std::get_if<Acceptance>(&reply->message)) file.set(acceptance->budget);
      if (const auto* ended = std::get_if<Ended>(&reply->message)) {
        take_receipt(ended->receipt, bank, checker, file);
        file.set(ended->budget);
        send(link, file.witness(*keyring_->current()));
        file.save();
      }
      hand_over(bank, std::move(*reply));
    }
    if (Clock::now() - saved < kBetweenSaves) continue;
    file.save();
    saved = Clock::now();
  }
}

void Roster::hand_over(const std::string& bank, Envelope reply) {
  std::unique_lock lock(mutex_);
  const auto request = seats_[bank].requests.extract(reply.request);
  lock.unlock();
  if (request) request.mapped().on_reply(bank, std::move(reply.message));
}

std::uint64_t Roster::request(const std::vector<std::string>& banks, Message message, const OnReply& on_reply,
                              const std::stop_token& stop) {
  const std::lock_guard lock(mutex_);
  if (stop.stop_requested()) return 0;
  const auto bytes = std::make_shared<const Bytes>(encode(Envelope{++last_request_, std::move(message)}));
  if (bytes->size() > kMostMessageBytes) fail("a request of {} bytes is over the limit", bytes->size());
  for (const std::string& bank : banks) {
    Seat& seat = seats_[bank];
    seat.requests[last_request_] = {bytes, on_reply};
    if (seat.greeted) seat.link->send(*bytes);
  }
  return last_request_;
}

std::map<std::string, Message> Roster::gather(const std::vector<std::string>& banks, Message message,
                                              const Wait& wait) {
  struct Gathering {
    std::mutex mutex;
    std::condition_variable_any complete;
    std::map<std::string, Message> replies;
    std::size_t refusals = 0;
  };
  const auto gathering = std::make_shared<Gathering>();
  const auto is_over = [gathering, count = banks.size(), borne = wait.refusals_borne] {
    return gathering->replies.size() == count || gathering->refusals > borne;
  };
  const auto collect = [gathering, is_over](const std::string& bank, Message reply) {
    const std::lock_guard lock(gathering->mutex);
    gathering->refusals += std::holds_alternative<Refused>(reply) ? 1 : 0;
    gathering->replies.emplace(bank, std::move(reply));
    if (is_over()) gathering->complete.notify_one();
  };
  const auto number = request(banks, std::move(message), collect, wait.stop);
  std::unique_lock waiting(gathering->mutex);
  gathering->complete.wait_for(waiting, wait.stop, wait.patience, is_over);
  auto replies = std::exchange(gathering->replies, {});
  waiting.unlock();
  const std::lock_guard lock(mutex_);
  for (const std::string& bank : banks) seats_[bank].requests.erase(number);
  return replies;
}

std::vector<BankStatus> Roster::banks() const {
  std::unique_lock lock(mutex_);
  const auto seats = seats_;
  lock.unlock();
  std::vector<BankStatus> banks;
  for (const auto& [name, seat] : seats) {
    if (!seat.file || seat.file->chain().empty()) continue;
    const bool trusted = seat.greeted || is_trusted(seat.file->chain(), keyring_->current()->trust);
    banks.push_back({.name = name, .connected = seat.greeted, .trusted = trusted, .budget = seat.file->budget()});
  }
  return banks;
}

}  // namespace hanse
