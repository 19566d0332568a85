#include "common/net/tls.hpp"

#include <openssl/ssl.h>

#include "common/base/error.hpp"

namespace hanse {
namespace {

int check_slot() {
  static const int slot = SSL_get_ex_new_index(0, nullptr, nullptr, nullptr, nullptr);
  return slot;
}

// OpenSSL turns this into the alert that tells a refused peer why.
int error_for(const PeerCheck& check) try {
  return check.own->trust.standing(check.chain).revoked ? X509_V_ERR_CERT_REVOKED : X509_V_ERR_CERT_HAS_EXPIRED;
} catch (const std::exception&) {
  return X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT;
}

int verify_peer(X509_STORE_CTX* store, void* /*argument*/) {
  auto* session = static_cast<SSL*>(X509_STORE_CTX_get_ex_data(store, SSL_get_ex_data_X509_STORE_CTX_idx()));
  auto& check = *static_cast<PeerCheck*>(SSL_get_ex_data(session, check_slot()));
  try {
    const auto* presented = X509_STORE_CTX_get0_untrusted(store);
    for (int index = 0; index < sk_X509_num(presented); ++index)
      check.chain.emplace_back(sk_X509_value(presented, index));
    check.identity = check.own->trust.verify(check.chain);
  } catch (const std::exception& error) {
    check.refusal = error.what();
    X509_STORE_CTX_set_error(store, error_for(check));
    return 0;
  }
  // Only a coordinator listens. Its role takes the place of a host name, so it may have any address.
  if (SSL_is_server(session) || check.identity.role == Role::coordinator) return 1;
  check.refusal = fmt::format("{} has the role {}, not coordinator", check.identity.name, name_of(check.identity.role));
  X509_STORE_CTX_set_error(store, X509_V_ERR_INVALID_PURPOSE);
  return 0;
}

SSL_CTX* make_context() {
  SSL_CTX* context = SSL_CTX_new(TLS_method());
  if (context == nullptr) fail("cannot start TLS");
  SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_cert_verify_callback(context, verify_peer, nullptr);
  // A resumed session would skip the check of the certificate.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
  return context;
}

}  // namespace

SSL_CTX* tls_context() {
  static SSL_CTX* const context = make_context();
  SSL_CTX_up_ref(context);
  return context;
}

void prepare_session(SSL* session, PeerCheck& check) {
  const Chain& chain = check.own->chain;
  bool usable = SSL_set_ex_data(session, check_slot(), &check) == 1 &&
                SSL_use_cert_and_key(session, chain.front().get(), check.own->key.get(), nullptr, 1) == 1;
  for (std::size_t index = 1; index < chain.size(); ++index) {
    usable = usable && SSL_add1_chain_cert(session, chain[index].get()) == 1;
  }
  if (!usable) fail("TLS cannot use the certificate of {}: its key or signature is too weak", chain.front().subject());
}

}  // namespace hanse
