#include "common/net/http.hpp"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <thread>

#include "common/net/acceptor.hpp"

namespace hanse {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Request = http::request<http::empty_body>;
using Response = http::response<http::string_body>;

constexpr std::chrono::seconds kPatience{10};

}  // namespace

struct HttpExchange {
  Acceptor::Tcp::socket socket;
  asio::steady_timer deadline{socket.get_executor(), kPatience};
  boost::beast::flat_buffer buffer;
  Request request;
  Response response;
};

namespace {

// A web site can point a name of its own at 127.0.0.1, and so read a loopback page through a visitor's browser.
bool names_loopback(std::string_view host) {
  if (!host.ends_with(']')) host = host.substr(0, host.rfind(':'));
  error_code not_a_number;
  const auto number = asio::ip::make_address(host, not_a_number);
  return host.empty() || host == "localhost" || host == "[::1]" || (!not_a_number && number.is_loopback());
}

Response response_of(http::status status, HttpPage page) {
  Response response(status, 11, std::move(page.body));
  response.set(http::field::content_type, page.type);
  response.set(http::field::cache_control, "no-store");
  response.set("X-Content-Type-Options", "nosniff");
  response.keep_alive(false);
  response.prepare_payload();
  return response;
}

Response refusal(http::status status) {
  return response_of(status, {std::string(obsolete_reason(status)) + "\n", "text/plain"});
}

Response respond(const HttpExchange& exchange, const HttpServer::Pages& pages, bool on_loopback) try {
  const Request& request = exchange.request;
  if (request.method() != http::verb::get) return refusal(http::status::method_not_allowed);
  if (on_loopback && !names_loopback(request[http::field::host])) return refusal(http::status::forbidden);
  const std::string_view target = request.target();
  auto page = pages(target.substr(0, target.find('?')));
  return page ? response_of(http::status::ok, std::move(*page)) : refusal(http::status::not_found);
} catch (const std::exception&) {
  return refusal(http::status::internal_server_error);
}

}  // namespace

struct HttpServer::Loop {
  Loop(const Address& address, Pages served)
      : pages(std::move(served)),
        acceptor(io, address, [this](Acceptor::Tcp::socket socket) { serve(std::move(socket)); }) {}

  void serve(Acceptor::Tcp::socket socket) const {
    const std::shared_ptr<HttpExchange> exchange(new HttpExchange{std::move(socket)});
    exchange->deadline.async_wait([weak = std::weak_ptr(exchange)](error_code ignored) {
      if (const auto late = weak.lock()) std::ignore = late->socket.close(ignored);
    });
    const auto answer = [this, exchange](error_code error, std::size_t) {
      if (error) return;
      exchange->response = respond(*exchange, pages, names_loopback(to_text(acceptor.address())));
      http::async_write(exchange->socket, exchange->response, [exchange](error_code, std::size_t) {});
    };
    http::async_read(exchange->socket, exchange->buffer, exchange->request, answer);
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
