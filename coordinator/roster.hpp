// The banks that have joined, and the requests that each has yet to reply to. A request outlives a connection: it is
// sent again, in order, when its bank returns.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "common/net/network.hpp"
#include "common/protocol/messages.hpp"

namespace hanse {

class BankFile;

struct BankStatus {
  std::string name;
  bool connected = false;
  bool trusted = true;  // False once the certificate that it last showed has expired or been revoked.
  BankBudget budget;    // As the bank last gave it.
};

/// Thread-safe.
class Roster {
 public:
  /// `folder` keeps each bank's budget and last receipt across restarts. With an empty one, nothing is kept.
  Roster(std::filesystem::path folder, std::shared_ptr<Keyring> keyring, std::string schema_hash);
  ~Roster();

  /// A bank's whole conversation, from its Join until the connection ends.
  void converse(Link& link);

  using OnReply = std::function<void(const std::string& bank, Message reply)>;
  /// Returns the request's number. `on_reply` runs once for each bank, on the thread of its connection. Once
  /// `stop` is requested nothing is sent, so a cancelled job's offer cannot follow the news of its end.
  std::uint64_t request(const std::vector<std::string>& banks, Message message, const OnReply& on_reply,
                        const std::stop_token& stop = {});

  struct Wait {
    Clock::duration patience;
    std::size_t refusals_borne = SIZE_MAX;  // One more ends the wait.
    std::stop_token stop;
  };
  /// The replies that came in time, by bank.
  std::map<std::string, Message> gather(const std::vector<std::string>& banks, Message message, const Wait& wait);

  /// Every bank that has ever joined, by name.
  std::vector<BankStatus> banks() const;

 private:
  struct Request {
    std::shared_ptr<const Bytes> bytes;
    OnReply on_reply;
  };
  struct Seat {
    Link* link = nullptr;
    bool greeted = false;
    std::map<std::uint64_t, Request> requests;
    std::shared_ptr<BankFile> file;  // From its first Join.
  };

  std::shared_ptr<BankFile> take_seat(Link& link);
  void attend(Link& link, BankFile& file);
  void hand_over(const std::string& bank, Envelope reply);

  const std::filesystem::path folder_;
  const std::shared_ptr<Keyring> keyring_;
  const std::string schema_hash_;
  mutable std::mutex mutex_;
  std::map<std::string, Seat> seats_;
  std::uint64_t last_request_ = 0;
};

}  // namespace hanse
