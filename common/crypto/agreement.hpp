// X25519: two members reach one secret from their own secret keys and each other's public keys.
#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <string_view>

#include "common/base/digest.hpp"

namespace hanse {

inline constexpr std::size_t kAgreementKeyBytes = 32;

class AgreementKey {
 public:
  /// Any kAgreementKeyBytes random bytes are a secret key.
  explicit AgreementKey(std::string_view secret);

  Bytes public_key() const;
  /// Refuses a peer's key that is malformed, or that would give a secret which anyone knows.
  Bytes agree(std::string_view peer) const;

 private:
  std::shared_ptr<EVP_PKEY> key_;
};

/// SHA-256 of a public key, in hexadecimal. Renewing a certificate does not change it.
std::string key_fingerprint(const EVP_PKEY* key);
std::string key_fingerprint(const X509* certificate);

}  // namespace hanse
