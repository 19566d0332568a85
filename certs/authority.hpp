// The consortium's certificate authority, in memory.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "common/crypto/credentials.hpp"

namespace hanse {

struct Validity {
  std::chrono::days length{365};
  Moment start = moment_now();  // Certificates are backdated a day from here, for clocks that lag.
};

inline constexpr std::chrono::days kAuthorityLife{3650};

/// A signing request in PEM. It holds the public half of the key only.
std::string make_request(const PrivateKey& key, const Identity& identity);
/// Whom a request asks to be. Refuses one that its own key did not sign.
Identity requested_identity(std::string_view request);

class Authority {
 public:
  static Authority create(std::string_view name, const Validity& validity = {.length = kAuthorityLife});
  Authority(PrivateKey key, Certificate certificate);

  /// Takes only the public key from the request.
  Certificate sign(std::string_view request, const Identity& identity, const Validity& validity = {}) const;
  /// The same key, name and role for a new period. It renews endorsements too.
  Certificate renew(const Certificate& old, const Validity& validity = {}) const;
  /// Lets the issuer of a corporate certificate vouch for that certificate's subject as `identity`, and for nothing
  /// else. `corporate` is the certificate and its issuers. The member's chain is its certificate, then the result.
  Certificate endorse(const Chain& corporate, const Identity& identity, const Validity& validity = {}) const;
  /// A revocation list in PEM: all of `former_list`, which may be empty, and `revoked`.
  std::string revoke(const Chain& revoked, std::string_view former_list = {}) const;

  /// A fresh key and its certificate that never touch the disk, for a simulation or a test.
  Credentials throwaway(const Identity& identity, const Validity& validity = {}) const;

  const PrivateKey& key() const { return key_; }
  const Certificate& certificate() const { return certificate_; }

 private:
  PrivateKey key_;
  Certificate certificate_;
};

}  // namespace hanse
