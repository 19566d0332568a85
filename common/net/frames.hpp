// How a stream of bytes is cut into frames: a kind, a big-endian 32-bit length, and that many bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/digest.hpp"

namespace hanse {

enum class FrameKind : std::uint8_t {
  message,
  heartbeat,
  farewell,  // Says in words why the sender closes the connection.
};

inline constexpr std::size_t kMostMessageBytes = std::size_t{256} << 20;
inline constexpr std::size_t kMostFarewellBytes = 2000;

struct Frame {
  FrameKind kind = FrameKind::message;
  Bytes payload;
  bool operator==(const Frame&) const = default;
};

Bytes encode_frame(FrameKind kind, std::string_view payload);

/// It holds only the bytes that have arrived, whatever length a header claims.
class FrameDecoder {
 public:
  void feed(std::string_view bytes);
  /// The next whole frame. Refuses an unknown kind or an oversized frame as soon as its header is in.
  std::optional<Frame> next();
  bool is_within_frame() const { return taken_ < buffer_.size(); }

 private:
  Bytes buffer_;
  std::size_t taken_ = 0;
};

}  // namespace hanse
