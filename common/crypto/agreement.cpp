#include "common/crypto/agreement.hpp"

#include "common/crypto/openssl.hpp"

namespace hanse {

using openssl::bytes;
using openssl::own;
using openssl::require;

AgreementKey::AgreementKey(std::string_view secret)
    : key_(EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, nullptr, bytes(secret), secret.size()), EVP_PKEY_free) {
  require(key_ != nullptr, "expected an X25519 secret key");
}

Bytes AgreementKey::public_key() const {
  Bytes key(kAgreementKeyBytes, '\0');
  std::size_t size = key.size();
  require(EVP_PKEY_get_raw_public_key(key_.get(), reinterpret_cast<unsigned char*>(key.data()), &size) == 1,
          "OpenSSL cannot write an X25519 key");
  return key;
}

Bytes AgreementKey::agree(std::string_view peer) const {
  const auto other =
      own(EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, nullptr, bytes(peer), peer.size()), EVP_PKEY_free);
  const auto context = own(EVP_PKEY_CTX_new(key_.get(), nullptr), EVP_PKEY_CTX_free);
  Bytes secret(kAgreementKeyBytes, '\0');
  std::size_t size = secret.size();
  require(other && EVP_PKEY_derive_init(context.get()) == 1 &&
              EVP_PKEY_derive_set_peer(context.get(), other.get()) == 1 &&
              EVP_PKEY_derive(context.get(), reinterpret_cast<unsigned char*>(secret.data()), &size) == 1,
          "an X25519 key is unusable");
  return secret;
}

std::string key_fingerprint(const EVP_PKEY* key) {
  return to_hex(sha256(openssl::written([&](BIO* out) { return i2d_PUBKEY_bio(out, key) == 1; })));
}

std::string key_fingerprint(const X509* certificate) {
  const X509_PUBKEY* key = X509_get_X509_PUBKEY(certificate);
  return to_hex(sha256(openssl::written([&](BIO* out) { return i2d_X509_PUBKEY_bio(out, key) == 1; })));
}

}  // namespace hanse
