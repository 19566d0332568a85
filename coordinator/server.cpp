#include "coordinator/server.hpp"

#include <algorithm>

#include "common/base/log.hpp"

namespace hanse {

Server::Server(const Member& member, const Address& address, std::function<void(Link&)> converse)
    : converse_(std::move(converse)),
      network_(member.keyring, member.silence),
      address_(network_.listen(address, [this](const std::shared_ptr<Link>& link) { begin(link); })) {}

Server::~Server() {
  network_.close("the coordinator is shutting down");
  std::list<Conversation> last;
  const std::lock_guard lock(mutex_);
  closed_ = true;
  last.swap(conversations_);
}

void Server::begin(const std::shared_ptr<Link>& link) {
  constexpr int kMostForOneMember = 32;
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  conversations_.remove_if([](const Conversation& conversation) { return conversation.over.load(); });
  if (std::ranges::count(conversations_, link->peer().name, &Conversation::name) >= kMostForOneMember) {
    return link->close(fmt::format("{} has {} connections open already", link->peer().name, kMostForOneMember));
  }
  Conversation& conversation = conversations_.emplace_back(link->peer().name);
  conversation.thread = std::jthread([this, link, &conversation] {
    try {
      converse_(*link);
      link->close("goodbye");
    } catch (const std::exception& error) {
      log_warning("connection closed", {{"peer", conversation.name}, {"reason", error.what()}});
      link->close(error.what());
    }
    conversation.over = true;
  });
}

}  // namespace hanse
