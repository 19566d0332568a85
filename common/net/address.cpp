#include "common/net/address.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "common/base/error.hpp"

namespace hanse {

std::optional<Address> parse_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const auto belongs_in_host = [&](unsigned char letter) {
    return std::isalnum(letter) || letter == '.' || letter == '-' || letter == '_' || (bracketed && letter == ':');
  };
  Address address{.host = std::string(host)};
  const std::string_view port = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const auto [end, error] = std::from_chars(port.begin(), port.end(), address.port);
  if (host.empty() || !std::ranges::all_of(host, belongs_in_host) || error != std::errc{} || end != port.end()) {
    return std::nullopt;
  }
  return address;
}

std::string to_text(const Address& address) {
  const bool ipv6 = address.host.contains(':');
  return fmt::format("{}:{}", ipv6 ? "[" + address.host + "]" : address.host, address.port);
}

}  // namespace hanse
