#include "common/net/http.hpp"

#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <thread>

#include "common/net/acceptor.hpp"

namespace hanse {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
// Each type of handler compiles Asio's operations anew, so this is the one that TlsLink uses.
using HttpStep = std::function<void(error_code, std::size_t)>;

constexpr std::chrono::seconds kPatience{10};
constexpr std::size_t kMostRequestBytes = 8192;

// A web site can point a name of its own at 127.0.0.1, and so read a loopback page through a visitor's browser.
bool names_loopback(std::string_view host) {
  if (!host.ends_with(']')) host = host.substr(0, host.rfind(':'));
  error_code not_a_number;
  const auto number = asio::ip::make_address(host, not_a_number);
  return host.empty() || host == "localhost" || host == "[::1]" || (!not_a_number && number.is_loopback());
}

std::string response_of(std::string_view status, const HttpPage& page) {
  return fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nCache-Control: no-store\r\n"
      "X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n{}",
      status, page.type, page.body.size(), page.body);
}

std::string refusal(std::string_view status) {
  return response_of(status, {fmt::format("{}\n", status), "text/plain"});
}

std::string respond(std::string_view head, const HttpServer::Pages& pages, bool on_loopback) try {
  http::request_parser<http::empty_body> parser;
  error_code malformed;
  parser.put(asio::const_buffer(head.data(), head.size()), malformed);
  if (malformed || !parser.is_header_done()) return refusal("400 Bad Request");
  const auto& request = parser.get();
  if (request.method() != http::verb::get) return refusal("405 Method Not Allowed");
  if (on_loopback && !names_loopback(request[http::field::host])) return refusal("403 Forbidden");
  const std::string_view target = request.target();
  const auto page = pages(target.substr(0, target.find('?')));
  return page ? response_of("200 OK", *page) : refusal("404 Not Found");
} catch (const std::exception&) {
  return refusal("500 Internal Server Error");
}

}  // namespace

struct HttpServer::Loop {
  struct Exchange {
    Acceptor::Tcp::socket socket;
    asio::steady_timer deadline{socket.get_executor(), kPatience};
    std::string text;  // The request's head, and then the response.
  };

  Loop(const Address& address, Pages served)
      : pages(std::move(served)),
        acceptor(io, address, [this](Acceptor::Tcp::socket socket) { serve(std::move(socket)); }) {}

  void serve(Acceptor::Tcp::socket socket) const {
    const std::shared_ptr<Exchange> exchange(new Exchange{std::move(socket)});
    exchange->deadline.async_wait([weak = std::weak_ptr(exchange)](error_code ignored) {
      if (const auto late = weak.lock()) std::ignore = late->socket.close(ignored);
    });
    HttpStep answer = [this, exchange](error_code error, std::size_t) {
      if (error) return;
      exchange->text = respond(exchange->text, pages, names_loopback(to_text(acceptor.address())));
      asio::async_write(exchange->socket, asio::buffer(exchange->text),
                        HttpStep([exchange](error_code, std::size_t) {}));
    };
    asio::async_read_until(exchange->socket, asio::dynamic_buffer(exchange->text, kMostRequestBytes), "\r\n\r\n",
                           std::move(answer));
  }

  Pages pages;
  asio::io_context io{1};
  Acceptor acceptor;
  std::jthread thread{[this] { io.run(); }};
};

HttpServer::HttpServer(const Address& address, Pages pages)
    : loop_(std::make_unique<Loop>(address, std::move(pages))) {}

HttpServer::~HttpServer() { loop_->io.stop(); }

Address HttpServer::address() const { return loop_->acceptor.address(); }

}  // namespace hanse
