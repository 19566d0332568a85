// One connection's life on the network's thread. It brings in Asio, so only network.cpp includes it.
#pragma once

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>

#include "common/base/log.hpp"
#include "common/net/inbox.hpp"
#include "common/net/proxy.hpp"
#include "common/net/tls.hpp"

namespace hanse {

/// Link's functions may be called from any thread, and all others from the network's thread only.
class TlsLink final : public Link, public std::enable_shared_from_this<TlsLink> {
 public:
  using Tcp = boost::asio::ip::tcp;
  using ErrorCode = boost::system::error_code;

  TlsLink(Tcp::socket socket, boost::asio::ssl::context& context, std::shared_ptr<const Credentials> own,
          std::chrono::milliseconds silence)
      : executor_(socket.get_executor()),
        stream_(std::move(socket), context),
        check_{std::move(own)},
        silence_(silence) {
    prepare_session(stream_.native_handle(), check_);
  }

  const Identity& peer() const override { return check_.identity; }
  const Chain& peer_chain() const override { return check_.chain; }
  std::optional<Bytes> receive(Clock::time_point deadline) override { return inbox_.take(deadline); }

  void send(std::string_view message) override {
    post(executor_, [self = shared_from_this(), frame = encode_frame(FrameKind::message, message)]() mutable {
      self->queue(std::move(frame));
    });
  }

  void close(const std::string& reason) override {
    inbox_.close(reason);
    post(executor_, [self = shared_from_this(), reason] { self->take_leave(reason); });
  }

  void accept(std::function<void(std::shared_ptr<Link>)> accepted) {
    ErrorCode gone;
    const auto remote = socket().remote_endpoint(gone);
    where_ = to_text(Address{remote.address().to_string(), remote.port()});
    accepted_ = std::move(accepted);
    shake_hands();
  }

  void dial(const Route& route) {
    const Address first = route.proxy.value_or(route.coordinator);
    where_ = to_text(first);
    const auto connected = then([this, route] { route.proxy ? open_tunnel(route) : shake_hands(); });
    resolver_.async_resolve(first.host, std::to_string(first.port),
                            [this, connected](ErrorCode error, const Tcp::resolver::results_type& endpoints) {
                              if (error || state_ == State::closed) return connected(error, 0);
                              async_connect(socket(), endpoints,
                                            [=](ErrorCode cause, const auto&) { connected(cause, 0); });
                            });
  }

  /// Every wait ends here at the latest: connecting, the proxy, the handshake, reading, writing and leaving.
  void beat(const std::shared_ptr<const Credentials>& own) try {
    const auto now = Clock::now();
    if (state_ == State::leaving && now - heard_ > 2 * kHeartbeat) return drop("");
    const double seconds = std::chrono::duration<double>(silence_).count();
    if (now - heard_ > silence_) fail("the peer was silent for {} s", seconds);
    if (!outbox_.empty() && now - wrote_ > silence_) fail("the peer read nothing for {} s", seconds);
    if (state_ != State::open) return;
    if (own != check_.own || now - verified_ > std::chrono::seconds(30)) {
      check_.own = own;
      verified_ = now;
      own->trust.verify(check_.chain);
    }
    if (outbox_.empty()) queue(encode_frame(FrameKind::heartbeat, ""));
  } catch (const std::exception& error) {
    take_leave(error.what());
  }

  std::function<void()> on_closed;

 private:
  enum class State : std::uint8_t { opening, open, leaving, closed };
  using Done = std::function<void(ErrorCode, std::size_t)>;

  Tcp::socket& socket() { return stream_.next_layer(); }

  /// The handler of one step towards an open link.
  Done then(std::function<void()> next) {
    return [this, self = shared_from_this(), next = std::move(next)](ErrorCode error, std::size_t) {
      try {
        if (error) fail("{}", check_.refusal.empty() ? error.message() : check_.refusal);
        if (state_ == State::opening) next();
      } catch (const std::exception& cause) {
        take_leave(cause.what());
      }
    };
  }

  void open_tunnel(const Route& route) {
    constexpr std::size_t kMostHeadBytes = 16384;
    head_ = connect_request(route);
    async_write(socket(), boost::asio::buffer(head_), then([this] {
                  head_.clear();
                  async_read_until(socket(), boost::asio::dynamic_buffer(head_, kMostHeadBytes), "\r\n\r\n",
                                   then([this] {
                                     check_connect_response(head_);
                                     shake_hands();
                                   }));
                }));
  }

  void shake_hands() {
    std::ignore = socket().set_option(Tcp::no_delay(true), ignored_);
    const auto opened = then([this] {
      state_ = State::open;
      if (accepted_) accepted_(shared_from_this());
      read();
      if (!outbox_.empty()) write();
    });
    using Side = boost::asio::ssl::stream_base;
    stream_.async_handshake(accepted_ ? Side::server : Side::client, [opened](ErrorCode error) { opened(error, 0); });
  }

  void read() {
    stream_.async_read_some(boost::asio::buffer(chunk_),
                            [self = shared_from_this()](ErrorCode error, std::size_t size) {
                              if (error) return self->drop(self->cause_of(error));
                              if (self->state_ == State::open) self->deliver({self->chunk_.data(), size});
                              if (self->state_ != State::closed) self->read();
                            });
  }

  std::string cause_of(ErrorCode error) const {
    if (decoder_.is_within_frame()) return "the connection ended in the middle of a frame";
    // In TLS 1.3 a client's handshake is over before the server has judged its certificate.
    const bool alert = error.category() == boost::asio::error::get_ssl_category();
    return alert ? "TLS refused the connection: " + error.message() : "the connection was lost";
  }

  void deliver(std::string_view bytes) try {
    heard_ = Clock::now();
    decoder_.feed(bytes);
    while (auto frame = decoder_.next()) {
      if (frame->kind == FrameKind::farewell) return drop(fmt::format("{} says {:?}", peer().name, frame->payload));
      if (frame->kind == FrameKind::message) inbox_.put(std::move(frame->payload));
    }
  } catch (const std::exception& error) {
    take_leave(error.what());
  }

  void queue(Bytes frame) {
    if (state_ > State::open) return;
    outbox_.push_back(std::move(frame));
    if (state_ == State::open && outbox_.size() == 1) write();
  }

  void write() {
    wrote_ = Clock::now();
    const auto rest = boost::asio::buffer(outbox_.front()) + written_;
    stream_.async_write_some(rest, [this, self = shared_from_this()](ErrorCode error, std::size_t size) {
      if (error) return;  // Reading fails too, and knows the better reason.
      written_ += size;
      if (written_ == outbox_.front().size()) {
        outbox_.pop_front();
        written_ = 0;
      }
      if (!outbox_.empty()) return write();
      if (state_ == State::leaving) std::ignore = socket().shutdown(Tcp::socket::shutdown_send, ignored_);
    });
  }

  // Closing with unread bytes would reset the connection and could lose the farewell, so the peer closes first.
  void take_leave(const std::string& reason) {
    if (state_ == State::opening) {
      if (accepted_) log_warning("connection refused", {{"from", where_}, {"reason", reason}});
      return drop(fmt::format("cannot connect to {}: {}", where_, reason));
    }
    if (state_ != State::open) return;
    inbox_.close(reason);
    queue(encode_frame(FrameKind::farewell, std::string_view(reason).substr(0, kMostFarewellBytes)));
    state_ = State::leaving;
    heard_ = Clock::now();
  }

  void drop(const std::string& cause) {
    const auto self = shared_from_this();
    state_ = State::closed;
    inbox_.close(cause);
    resolver_.cancel();
    std::ignore = socket().close(ignored_);
    if (auto tell = std::exchange(on_closed, nullptr)) tell();
  }

  const Tcp::socket::executor_type executor_;
  boost::asio::ssl::stream<Tcp::socket> stream_;
  Tcp::resolver resolver_{executor_};
  PeerCheck check_;
  const std::chrono::milliseconds silence_;
  std::function<void(std::shared_ptr<Link>)> accepted_;  // Empty on the dialling side.
  std::string where_;
  std::string head_;  // Of the request to the proxy, then of its response.
  State state_ = State::opening;
  Clock::time_point heard_ = Clock::now();
  Clock::time_point wrote_ = heard_;
  Clock::time_point verified_ = heard_;
  std::array<char, 16384> chunk_{};
  FrameDecoder decoder_;
  Inbox inbox_;
  std::deque<Bytes> outbox_;
  std::size_t written_ = 0;  // Of the outbox's first frame.
  ErrorCode ignored_;
};

}  // namespace hanse
