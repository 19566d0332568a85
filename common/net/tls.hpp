// The rules of every connection: TLS 1.3 only, and a certificate of the consortium on both sides.
#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "common/crypto/credentials.hpp"

namespace hanse {

/// What a handshake learns about the other side.
struct PeerCheck {
  std::shared_ptr<const Credentials> own;
  Chain chain;
  Identity identity;
  std::string refusal;  // Why the chain was not accepted.
};

/// A new reference to the one context, which holds no credentials and serves both clients and servers.
SSL_CTX* tls_context();

/// Presents `check.own` in this session, and has its handshake fill in the rest of `check`.
void prepare_session(SSL* session, PeerCheck& check);

}  // namespace hanse
