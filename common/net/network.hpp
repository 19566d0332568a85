// Connections between members of the consortium. One thread does all their input and output, so heartbeats never
// wait for computation.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/error.hpp"
#include "common/crypto/credentials.hpp"
#include "common/net/address.hpp"

namespace hanse {

using Clock = std::chrono::steady_clock;

inline constexpr std::chrono::milliseconds kHeartbeat{500};
/// A connection that carries nothing for this long, not even a heartbeat, is closed.
inline constexpr std::chrono::milliseconds kDefaultSilence{30'000};

class LinkClosed : public Error {
 public:
  using Error::Error;
};

/// One connection. It is thread-safe, and must not outlive its Network.
class Link {
 public:
  virtual ~Link() = default;
  /// From the certificate. On the dialling side it is known once a message has arrived.
  virtual const Identity& peer() const = 0;
  virtual const Chain& peer_chain() const = 0;
  /// Queues the message and returns at once. A closed link drops it.
  virtual void send(std::string_view message) = 0;
  /// Nothing at the deadline. Once the link is closed and its messages are taken, throws LinkClosed with the cause.
  virtual std::optional<Bytes> receive(Clock::time_point deadline) = 0;
  /// Sends what is queued, and then tells the peer the reason.
  virtual void close(const std::string& reason) = 0;
};

struct Route {
  Address coordinator;
  std::optional<Address> proxy;   // An HTTP proxy that takes CONNECT.
  std::string proxy_credentials;  // user:password, or empty.
};

class Network {
 public:
  /// It reloads the keyring as it goes, and closes a connection whose peer has been revoked or has expired.
  explicit Network(std::shared_ptr<Keyring> keyring, std::chrono::milliseconds silence = kDefaultSilence);
  ~Network();

  /// Returns the address with its real port. `accepted` gets each verified peer on the network's thread, and must
  /// not block.
  Address listen(const Address& address, std::function<void(std::shared_ptr<Link>)> accepted);
  /// Returns at once. If the connection cannot be made, Link::receive() gives the cause.
  std::shared_ptr<Link> dial(const Route& route);
  /// Stops listening and closes every link.
  void close(const std::string& reason);

 private:
  struct Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace hanse
