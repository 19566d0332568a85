// The text of an HTTP CONNECT exchange (RFC 9110, section 9.3.6).
#pragma once

#include <string>
#include <string_view>

#include "common/net/network.hpp"

namespace hanse {

std::string connect_request(const Route& route);
/// Throws, with the proxy's own words, unless the head of its response opens the tunnel.
void check_connect_response(std::string_view head);

}  // namespace hanse
