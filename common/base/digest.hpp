// SHA-256 and the hexadecimal form of bytes.
#pragma once

#include <string>
#include <string_view>

namespace hanse {

using Bytes = std::string;

Bytes sha256(std::string_view bytes);
std::string to_hex(std::string_view bytes);
Bytes from_hex(std::string_view hex);

}  // namespace hanse
