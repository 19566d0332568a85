#include "common/base/digest.hpp"

#include <openssl/sha.h>

#include <boost/algorithm/hex.hpp>

#include "common/base/error.hpp"

namespace hanse {

Bytes sha256(std::string_view bytes) {
  Bytes digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

std::string to_hex(std::string_view bytes) {
  std::string hex(2 * bytes.size(), '\0');
  boost::algorithm::hex_lower(bytes, hex.begin());
  return hex;
}

Bytes from_hex(std::string_view hex) {
  try {
    return boost::algorithm::unhex(std::string(hex));
  } catch (const boost::algorithm::hex_decode_error&) {
    fail("expected hexadecimal digits, found '{}'", hex.substr(0, 40));
  }
}

}  // namespace hanse
