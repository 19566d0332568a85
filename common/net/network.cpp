#include "common/net/network.hpp"

#include <list>
#include <set>
#include <thread>

#include "common/net/acceptor.hpp"
#include "common/net/tls_link.hpp"

namespace hanse {

namespace asio = boost::asio;

struct Network::Loop {
  Loop(std::shared_ptr<Keyring> keys, std::chrono::milliseconds patience)
      : keyring(std::move(keys)), silence(patience) {
    beat_later();
    thread = std::jthread([this] { io.run(); });
  }

  std::shared_ptr<TlsLink> make_link(TlsLink::Tcp::socket socket) {
    return std::make_shared<TlsLink>(std::move(socket), context, keyring->current(), silence);
  }

  void watch(const std::shared_ptr<TlsLink>& link) {
    links.insert(link);
    link->on_closed = [this, weak = std::weak_ptr(link)] {
      links.erase(weak.lock());
      stop_when_idle();
    };
    if (closed) link->close(*closed);
  }

  void beat_later() {
    pulse.expires_after(kHeartbeat);
    pulse.async_wait([this](boost::system::error_code) {
      reload();
      const auto own = keyring->current();
      for (const auto& link : std::vector(links.begin(), links.end())) link->beat(own);
      beat_later();
    });
  }

  void reload() const try {
    if (keyring->reload()) log_info("certificates reloaded");
  } catch (const std::exception& error) {
    log_warning("certificates not reloaded", {{"reason", error.what()}});
  }

  void stop_when_idle() {
    if (ending && links.empty()) io.stop();
  }

  const std::shared_ptr<Keyring> keyring;
  const std::chrono::milliseconds silence;
  asio::ssl::context context{tls_context()};
  asio::io_context io{1};
  asio::steady_timer pulse{io};
  std::list<std::shared_ptr<Acceptor>> acceptors;
  std::set<std::shared_ptr<TlsLink>> links;
  std::optional<std::string> closed;
  bool ending = false;
  std::jthread thread;
};

Network::Network(std::shared_ptr<Keyring> keyring, std::chrono::milliseconds silence)
    : loop_(std::make_unique<Loop>(std::move(keyring), silence)) {}

Network::~Network() {  // NOLINT(bugprone-exception-escape): posting fails only when memory has run out.
  close("goodbye");
  post(loop_->io, [loop = loop_.get()] {
    loop->ending = true;
    loop->stop_when_idle();
  });
}

Address Network::listen(const Address& address, std::function<void(std::shared_ptr<Link>)> accepted) {
  const auto welcome = [loop = loop_.get(), accepted = std::move(accepted)](TlsLink::Tcp::socket socket) {
    try {
      const auto link = loop->make_link(std::move(socket));
      loop->watch(link);
      link->accept(accepted);
    } catch (const std::exception& error) {
      log_warning("connection refused", {{"reason", error.what()}});
    }
  };
  const auto acceptor = std::make_shared<Acceptor>(loop_->io, address, welcome);
  post(loop_->io, [loop = loop_.get(), acceptor] { loop->acceptors.push_back(acceptor); });
  return acceptor->address();
}

std::shared_ptr<Link> Network::dial(const Route& route) {
  auto link = loop_->make_link(TlsLink::Tcp::socket(loop_->io));
  post(loop_->io, [loop = loop_.get(), link, route] {
    loop->watch(link);
    link->dial(route);
  });
  return link;
}

void Network::close(const std::string& reason) {
  post(loop_->io, [loop = loop_.get(), reason] {
    loop->closed = reason;
    for (const auto& acceptor : loop->acceptors) acceptor->close();
    for (const auto& link : loop->links) link->close(reason);
  });
}

}  // namespace hanse
