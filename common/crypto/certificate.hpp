// Keys, certificates and revocation lists as cheap, immutable values over OpenSSL's objects.
#pragma once

#include <openssl/types.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/digest.hpp"
#include "common/base/moment.hpp"
#include "common/crypto/identity.hpp"

namespace hanse {

Moment to_moment(const ASN1_TIME* time);

class PrivateKey {
 public:
  static PrivateKey generate();  // ECDSA on P-256.
  static PrivateKey from_pem(std::string_view pem);

  std::string pem() const;
  /// With SHA-256, unless the key's algorithm brings its own hash.
  Bytes sign(std::string_view message) const;
  EVP_PKEY* get() const { return key_.get(); }

 private:
  explicit PrivateKey(EVP_PKEY* owned);
  std::shared_ptr<EVP_PKEY> key_;
};

class Certificate {
 public:
  /// Takes a reference of its own.
  explicit Certificate(X509* shared);

  bool verifies(std::string_view message, std::string_view signature) const;
  std::string pem() const;
  std::string subject() const;
  std::string issuer() const;
  std::string serial() const;
  std::string fingerprint() const;  // SHA-256, in hexadecimal.
  Moment not_before() const;
  Moment not_after() const;
  /// What follows `urn:hanse:KIND:` among the alternative names. It counts only in a chain that Trust has verified.
  std::optional<std::string> claim(std::string_view kind) const;
  std::optional<Identity> claimed_identity() const;
  X509* get() const { return certificate_.get(); }

 private:
  std::shared_ptr<X509> certificate_;
};

/// A member's own certificate comes first.
using Chain = std::vector<Certificate>;
/// Refuses text with no certificate in it.
Chain parse_chain(std::string_view pem);
std::string to_pem(const Chain& chain);

using RevocationList = std::shared_ptr<X509_CRL>;
std::vector<RevocationList> parse_revocation_lists(std::string_view pem);

}  // namespace hanse
