#include "common/base/digest.hpp"

#include <openssl/sha.h>

#include <charconv>

#include "common/base/error.hpp"

namespace hanse {

Bytes sha256(std::string_view bytes) {
  Bytes digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  hex.reserve(2 * bytes.size());
  for (const unsigned char byte : bytes) hex += {kDigits[byte / 16], kDigits[byte % 16]};
  return hex;
}

Bytes from_hex(std::string_view hex) {
  Bytes bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    const std::string_view pair = hex.substr(at, 2);
    unsigned char byte = 0;
    if (std::from_chars(pair.begin(), pair.end(), byte, 16).ptr - pair.begin() != 2) {
      fail("expected hexadecimal digits, found '{}'", hex.substr(0, 40));
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace hanse
