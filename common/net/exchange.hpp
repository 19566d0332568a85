// Messages over a link, for the side that waits for them.
#pragma once

#include <optional>

#include "common/base/printable.hpp"
#include "common/net/network.hpp"
#include "common/protocol/messages.hpp"

namespace hanse {

inline void send(Link& link, Message message, std::uint64_t request = 0) {
  link.send(encode(Envelope{request, std::move(message)}));
}

/// Nothing if `patience` passes first. A malformed message closes the link, so that its sender learns why.
inline std::optional<Envelope> receive(Link& link, Clock::duration patience) {
  const auto bytes = link.receive(Clock::now() + patience);
  if (!bytes) return std::nullopt;
  try {
    return decode_envelope(*bytes);
  } catch (const Error& error) {
    link.close(error.what());
    throw LinkClosed(error.what());
  }
}

/// Sends one request and returns its reply. A refusal is thrown, in the peer's words.
template <class Reply>
Reply call(Link& link, Message request, Clock::duration patience) {
  send(link, std::move(request));
  auto reply = receive(link, patience);
  if (!reply) throw LinkClosed("the coordinator did not reply in time");
  if (const auto* refused = std::get_if<Refused>(&reply->message)) throw Error(printable(refused->reason));
  if (!std::holds_alternative<Reply>(reply->message)) throw LinkClosed("the coordinator's reply is of the wrong kind");
  return std::get<Reply>(std::move(reply->message));
}

}  // namespace hanse
