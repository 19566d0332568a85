// A host and a port, as a settings file writes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hanse {

struct Address {
  std::string host;
  std::uint16_t port = 0;  // A listener takes a free port for 0.
};

inline constexpr const char* kLoopbackHost = "127.0.0.1";

/// Reads "host:port" or "[IPv6]:port", and nothing else.
std::optional<Address> parse_address(std::string_view text);
std::string to_text(const Address& address);

}  // namespace hanse
