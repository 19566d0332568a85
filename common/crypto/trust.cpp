#include "common/crypto/trust.hpp"

#include <algorithm>

#include "common/crypto/openssl.hpp"

namespace hanse {
namespace {

using openssl::own;
using openssl::require;

constexpr int kSecurityLevel = 2;  // 112 bits: no SHA-1, and no RSA below 2048 bits.

bool names_issuer(const RevocationList& list, const Certificate& issuer) {
  return X509_NAME_cmp(X509_CRL_get_issuer(list.get()), X509_get_subject_name(issuer.get())) == 0;
}

bool issued_by(const RevocationList& list, const Certificate& issuer) {
  const bool issued = names_issuer(list, issuer) && X509_CRL_verify(list.get(), X509_get0_pubkey(issuer.get())) == 1;
  ERR_clear_error();
  return issued;
}

/// From the member's own certificate to the authority's. Dates are left to the caller.
Chain path_to_authority(X509_STORE* store, const Chain& chain) {
  if (chain.empty()) fail("no certificate was shown");
  const auto others = own<STACK_OF(X509)>(sk_X509_new_null(), [](STACK_OF(X509) * stack) { sk_X509_free(stack); });
  for (const Certificate& certificate : chain) sk_X509_push(others.get(), certificate.get());
  const auto context = own(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  require(X509_STORE_CTX_init(context.get(), store, chain.front().get(), others.get()) == 1, "OpenSSL cannot verify");
  X509_STORE_CTX_set_flags(context.get(), X509_V_FLAG_NO_CHECK_TIME);
  X509_VERIFY_PARAM_set_auth_level(X509_STORE_CTX_get0_param(context.get()), kSecurityLevel);
  if (X509_verify_cert(context.get()) != 1) {
    ERR_clear_error();
    fail("the certificate of {} is foreign: it does not lead to this consortium's authority ({})",
         chain.front().subject(), X509_verify_cert_error_string(X509_STORE_CTX_get_error(context.get())));
  }
  const STACK_OF(X509)* found = X509_STORE_CTX_get0_chain(context.get());
  Chain path;
  for (int index = 0; index < sk_X509_num(found); ++index) path.emplace_back(sk_X509_value(found, index));
  return path;
}

Identity identity_of(const Chain& path) {
  const Certificate& member = path.front();
  const auto identity = path.size() < 2 ? std::nullopt : path[path.size() - 2].claimed_identity();
  if (!identity) fail("the certificate of {} names no bank, coordinator or analyst", member.subject());
  const auto holder = path[path.size() - 2].claim("holder");
  if (holder ? *holder != to_hex(sha256(member.subject())) : path.size() > 2) {
    fail("the endorsement of {} was not made for the certificate of {}", identity->name, member.subject());
  }
  return *identity;
}

}  // namespace

Trust::Trust(Chain authorities, std::vector<RevocationList> revocations)
    : authorities_(std::move(authorities)),
      revocations_(std::move(revocations)),
      store_(X509_STORE_new(), X509_STORE_free) {
  for (const Certificate& authority : authorities_) {
    if (!authority.claim("authority")) {
      fail(
          "{} is not a consortium's authority: use the authority.crt that `hanse certs create` made, and admit "
          "corporate certificates with `hanse certs endorse`",
          authority.subject());
    }
    require(X509_STORE_add_cert(store_.get(), authority.get()) == 1, "OpenSSL cannot trust the authority");
  }
  for (const RevocationList& list : revocations_) {
    if (std::ranges::any_of(authorities_, [&](const auto& one) { return names_issuer(list, one); }) &&
        std::ranges::none_of(authorities_, [&](const auto& one) { return issued_by(list, one); })) {
      fail("the revocation list bears the authority's name but not its signature: fetch the list again");
    }
  }
}

Trust::Standing Trust::standing(const Chain& chain) const {
  const Chain path = path_to_authority(store_.get(), chain);
  Standing standing{.identity = identity_of(path), .from = Moment::min(), .until = Moment::max()};
  for (std::size_t index = 0; index < path.size(); ++index) {
    standing.from = std::max(standing.from, path[index].not_before());
    standing.until = std::min(standing.until, path[index].not_after());
    for (const RevocationList& list : revocations_) {
      X509_REVOKED* entry = nullptr;
      if (index + 1 == path.size() || X509_CRL_get0_by_cert(list.get(), &entry, path[index].get()) != 1 ||
          !issued_by(list, path[index + 1])) {
        continue;
      }
      standing.revoked = true;
      // A list's dates are rounded down to the second.
      const Moment revoked = to_moment(X509_REVOKED_get0_revocationDate(entry)) + std::chrono::seconds(1);
      standing.until = std::min(standing.until, revoked);
    }
  }
  return standing;
}

Identity Trust::verify(const Chain& chain) const {
  const auto [identity, from, until, revoked] = standing(chain);
  const Moment now = moment_now();
  if (revoked) fail("the certificate of {} is revoked", identity.name);
  if (now > until) fail("the certificate of {} expired at {}: have it renewed", identity.name, to_text(until));
  if (now < from) fail("the certificate of {} is not valid until {}: check the clock", identity.name, to_text(from));
  return identity;
}

}  // namespace hanse
