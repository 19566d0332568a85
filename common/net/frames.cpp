#include "common/net/frames.hpp"

#include <array>
#include <boost/endian/conversion.hpp>
#include <utility>

#include "common/base/error.hpp"

namespace hanse {
namespace {

constexpr std::size_t kHeaderBytes = 5;

void check_header(std::size_t kind, std::size_t length) {
  constexpr std::array<std::size_t, 3> kMostBytes{kMostMessageBytes, 0, kMostFarewellBytes};
  if (kind >= kMostBytes.size()) fail("a frame is of the unknown kind {}", kind);
  if (length > kMostBytes[kind]) fail("a frame of {} bytes is over the limit of {}", length, kMostBytes[kind]);
}

}  // namespace

Bytes encode_frame(FrameKind kind, std::string_view payload) {
  check_header(std::to_underlying(kind), payload.size());
  std::array<unsigned char, kHeaderBytes> header{static_cast<unsigned char>(kind)};
  boost::endian::store_big_u32(&header[1], payload.size());
  Bytes frame(header.begin(), header.end());
  frame.append(payload);
  return frame;
}

void FrameDecoder::feed(std::string_view bytes) { buffer_.erase(0, std::exchange(taken_, 0)).append(bytes); }

std::optional<Frame> FrameDecoder::next() {
  const std::string_view left = std::string_view(buffer_).substr(taken_);
  if (left.size() < kHeaderBytes) return std::nullopt;
  const auto* header = reinterpret_cast<const unsigned char*>(left.data());
  const std::size_t length = boost::endian::load_big_u32(header + 1);
  check_header(header[0], length);
  if (left.size() < kHeaderBytes + length) return std::nullopt;
  taken_ += kHeaderBytes + length;
  return Frame{static_cast<FrameKind>(header[0]), Bytes(left.substr(kHeaderBytes, length))};
}

}  // namespace hanse
