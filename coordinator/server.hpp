// Listens for members, and gives each verified connection a thread of its own.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "common/net/member_settings.hpp"

namespace hanse {

class Server {
 public:
  /// `converse` lasts as long as the connection. What it throws is logged, and told to the peer.
  Server(const Member& member, const Address& address, std::function<void(Link&)> converse);
  ~Server();

  const Address& address() const { return address_; }

 private:
  struct Conversation {
    std::string name;
    std::atomic<bool> over = false;
    std::jthread thread;
  };
  void begin(const std::shared_ptr<Link>& link);

  std::function<void(Link&)> converse_;
  std::mutex mutex_;
  bool closed_ = false;
  std::list<Conversation> conversations_;
  Network network_;
  Address address_;
};

}  // namespace hanse
