#include "common/protocol/messages.hpp"

#include <algorithm>

#include "common/protocol/message_layout.hpp"

namespace hanse {
namespace {

template <class Enum>
void check_code(Enum value) {
  if (!is_named(value)) fail("a message is malformed: it has an unknown code");
}

}  // namespace

Bytes encode(const Envelope& envelope) {
  return Bytes{static_cast<char>(kProtocolVersion >> 8), static_cast<char>(kProtocolVersion)} + to_wire(envelope);
}

Envelope decode_envelope(std::string_view bytes) {
  if (bytes.size() < 2) fail("a message is malformed: it has no version");
  const int version = static_cast<std::uint8_t>(bytes[0]) << 8 | static_cast<std::uint8_t>(bytes[1]);
  if (version != kProtocolVersion) {
    fail("protocol version {} was sent to Hanse {}, which speaks version {}: install the same release on both sides",
         version, HANSE_VERSION, kProtocolVersion);
  }
  auto envelope = from_wire<Envelope>(bytes.substr(2), "a message");
  if (const auto* offer = std::get_if<Offer>(&envelope.message))
    std::ranges::for_each(offer->kinds, check_code<QueryKind>);
  if (const auto* statuses = std::get_if<Statuses>(&envelope.message)) {
    for (const JobStatus& status : statuses->jobs) check_code(status.state);
  }
  return envelope;
}

}  // namespace hanse
