// A listening socket. It brings in Asio, so only this folder's sources include it.
#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <functional>

#include "common/base/error.hpp"
#include "common/net/address.hpp"

namespace hanse {

class Acceptor {
 public:
  using Tcp = boost::asio::ip::tcp;

  Acceptor(boost::asio::io_context& io, const Address& address, std::function<void(Tcp::socket)> accepted) try
      : acceptor_(io, Tcp::resolver(io).resolve(address.host, std::to_string(address.port))->endpoint()),
        address_{address.host, acceptor_.local_endpoint().port()},
        pause_(io),
        accepted_(std::move(accepted)) {
    accept();
  } catch (const boost::system::system_error& error) {
    fail("cannot listen on {}: {}", to_text(address), error.code().message());
  }

  const Address& address() const { return address_; }
  void close() { acceptor_.close(); }

 private:
  void accept() {
    if (!acceptor_.is_open()) return;
    acceptor_.async_accept([this](boost::system::error_code error, Tcp::socket socket) {
      if (!acceptor_.is_open()) return;
      if (!error) accepted_(std::move(socket));
      // Without a pause, running out of descriptors would spin.
      pause_.expires_after(std::chrono::milliseconds(error ? 100 : 0));
      pause_.async_wait([this](boost::system::error_code) { accept(); });
    });
  }

  Tcp::acceptor acceptor_;
  Address address_;
  boost::asio::steady_timer pause_;
  std::function<void(Tcp::socket)> accepted_;
};

}  // namespace hanse
