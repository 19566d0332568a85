#include "common/net/proxy.hpp"

#include <openssl/evp.h>

namespace hanse {

std::string connect_request(const Route& route) {
  std::string request = fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n", to_text(route.coordinator));
  if (const std::string& secret = route.proxy_credentials; !secret.empty()) {
    std::string base64(EVP_ENCODE_LENGTH(secret.size()), '\0');
    base64.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(base64.data()),
                                  reinterpret_cast<const unsigned char*>(secret.data()), secret.size()));
    request += fmt::format("Proxy-Authorization: Basic {}\r\n", base64);
  }
  return request + "\r\n";
}

void check_connect_response(std::string_view head) {
  const std::string_view status = head.substr(0, head.find('\r'));
  if (!status.starts_with("HTTP/1.") || !status.contains(' ') || status.find(' ') != status.find(" 2")) {
    fail("the proxy answered {:?}", status.substr(0, 200));
  }
}

}  // namespace hanse
