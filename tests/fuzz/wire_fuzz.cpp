// Whatever a peer sends, the frame, message and query decoders return a value or throw Error.
// Links: common/protocol/query_wire.cpp
#include <cstdlib>

#include "common/net/frames.hpp"
#include "common/protocol/messages.hpp"

namespace hanse {
namespace {

void try_query(std::string_view bytes) {
  static const Schema schema{.columns = {{"amount"}, {"channel", ColumnKind::category, {"web", "shop"}}},
                             .label = "fraud"};
  const Query query = decode_query(bytes);
  check(query, schema);
  if (shape_of(query).sensitivity.steps < 1) std::abort();
}

void try_message(std::string_view bytes) {
  const Envelope envelope = decode_envelope(bytes);
  const Bytes again = encode(envelope);
  if (encode(decode_envelope(again)) != again) std::abort();
  if (const auto* ask = std::get_if<Ask>(&envelope.message)) {
    for (const Bytes& query : ask->queries) try_query(query);
  }
}

void try_stream(std::string_view bytes) {
  constexpr std::size_t kPiece = 7;
  FrameDecoder decoder;
  for (std::size_t offset = 0; offset < bytes.size(); offset += kPiece) {
    decoder.feed(bytes.substr(offset, kPiece));
    while (const auto frame = decoder.next()) {
      if (frame->kind == FrameKind::message) try_message(frame->payload);
    }
  }
}

}  // namespace
}  // namespace hanse

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto attempt : {hanse::try_stream, hanse::try_message, hanse::try_query}) {
    try {
      attempt({reinterpret_cast<const char*>(data), size});
    } catch (const hanse::Error&) {
      continue;
    }
  }
  return 0;
}
