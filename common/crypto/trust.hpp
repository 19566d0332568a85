// Decides whom a certificate chain belongs to. Name and role come only from the certificate that the consortium's
// authority itself signed, so a corporate authority below it can vouch for one member and no other.
#pragma once

#include <memory>
#include <vector>

#include "common/crypto/certificate.hpp"

namespace hanse {

class Trust {
 public:
  /// Refuses an authority that `hanse certs` did not make: a corporate one is endorsed, never trusted outright.
  explicit Trust(Chain authorities, std::vector<RevocationList> revocations = {});

  /// The whole check of a peer, for SSL_CTX_set_cert_verify_callback and again on open connections after a reload.
  /// Throws the reason for an expired, revoked or foreign chain.
  Identity verify(const Chain& chain) const;

  struct Standing {
    Identity identity;
    Moment from;
    Moment until;  // Expiry or revocation, whichever came first.
    bool revoked = false;
  };
  /// For signatures of the past: whom the chain belongs to, and when it was good. Throws for a foreign chain.
  Standing standing(const Chain& chain) const;

  const Chain& authorities() const { return authorities_; }

 private:
  Chain authorities_;
  std::vector<RevocationList> revocations_;
  std::shared_ptr<X509_STORE> store_;
};

}  // namespace hanse
