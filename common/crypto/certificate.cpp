#include "common/crypto/certificate.hpp"

#include <fmt/format.h>

#include <ctime>

#include "common/crypto/openssl.hpp"

namespace hanse {
namespace {

using openssl::own;
using openssl::require;

const char* digest_for(const EVP_PKEY* key) {
  return EVP_PKEY_is_a(key, "ED25519") || EVP_PKEY_is_a(key, "ED448") ? nullptr : "SHA256";
}

std::string_view view(const ASN1_STRING* text) {
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(text)),
          static_cast<std::size_t>(ASN1_STRING_length(text))};
}

std::string printed(const X509_NAME* name) {
  return openssl::written([&](BIO* out) { return X509_NAME_print_ex(out, name, 0, XN_FLAG_RFC2253) >= 0; });
}

/// Every PEM block of one type. A damaged block is an error, where OpenSSL alone would just stop there.
template <class T>
std::vector<std::shared_ptr<T>> read_all(std::string_view pem, T* (*read)(BIO*, T**, pem_password_cb*, void*),
                                         void (*release)(T*), std::string_view what) {
  const auto text = openssl::reader(pem);
  std::vector<std::shared_ptr<T>> objects;
  while (T* object = read(text.get(), nullptr, openssl::no_passphrase, nullptr)) objects.emplace_back(object, release);
  require(ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE, fmt::format("a {} is damaged", what));
  ERR_clear_error();
  if (objects.empty()) fail("found no {} in PEM form, which starts with -----BEGIN", what);
  return objects;
}

}  // namespace

Moment to_moment(const ASN1_TIME* time) {
  std::tm parts{};
  require(ASN1_TIME_to_tm(time, &parts) == 1, "a certificate's date cannot be read");
  return std::chrono::sys_seconds(std::chrono::seconds(timegm(&parts)));
}

PrivateKey::PrivateKey(EVP_PKEY* owned) : key_(owned, EVP_PKEY_free) {}

PrivateKey PrivateKey::generate() {
  EVP_PKEY* key = EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256");
  require(key != nullptr, "OpenSSL cannot make a key");
  return PrivateKey(key);
}

PrivateKey PrivateKey::from_pem(std::string_view pem) {
  EVP_PKEY* key = PEM_read_bio_PrivateKey(openssl::reader(pem).get(), nullptr, openssl::no_passphrase, nullptr);
  require(key != nullptr, "expected a private key in PEM form with no passphrase");
  return PrivateKey(key);
}

std::string PrivateKey::pem() const {
  return openssl::written(
      [&](BIO* out) { return PEM_write_bio_PrivateKey(out, get(), nullptr, nullptr, 0, nullptr, nullptr) == 1; });
}

Bytes PrivateKey::sign(std::string_view message) const {
  const auto context = own(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  Bytes signature(EVP_PKEY_get_size(get()), '\0');
  std::size_t size = signature.size();
  require(EVP_DigestSignInit_ex(context.get(), nullptr, digest_for(get()), nullptr, nullptr, get(), nullptr) == 1 &&
              EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                             openssl::bytes(message), message.size()) == 1,
          "the key cannot sign");
  signature.resize(size);
  return signature;
}

Certificate::Certificate(X509* shared) : certificate_(shared, X509_free) {
  X509_up_ref(shared);
  // OpenSSL reads the extensions on first use, which must come before threads share it.
  X509_check_purpose(shared, -1, 0);
}

bool Certificate::verifies(std::string_view message, std::string_view signature) const {
  const auto context = own(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_PKEY* key = X509_get0_pubkey(get());
  const bool good =
      key != nullptr &&
      EVP_DigestVerifyInit_ex(context.get(), nullptr, digest_for(key), nullptr, nullptr, key, nullptr) == 1 &&
      EVP_DigestVerify(context.get(), openssl::bytes(signature), signature.size(), openssl::bytes(message),
                       message.size()) == 1;
  ERR_clear_error();
  return good;
}

std::string Certificate::pem() const {
  return openssl::written([&](BIO* out) { return PEM_write_bio_X509(out, get()) == 1; });
}

std::string Certificate::subject() const { return printed(X509_get_subject_name(get())); }
std::string Certificate::issuer() const { return printed(X509_get_issuer_name(get())); }
std::string Certificate::serial() const { return to_hex(view(X509_get0_serialNumber(get()))); }
Moment Certificate::not_before() const { return to_moment(X509_get0_notBefore(get())); }
Moment Certificate::not_after() const { return to_moment(X509_get0_notAfter(get())); }

std::string Certificate::fingerprint() const {
  return to_hex(sha256(openssl::written([&](BIO* out) { return i2d_X509_bio(out, get()) == 1; })));
}

std::optional<std::string> Certificate::claim(std::string_view kind) const {
  const auto names = own(static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(get(), NID_subject_alt_name, nullptr, nullptr)),
                         GENERAL_NAMES_free);
  const std::string prefix = fmt::format("urn:hanse:{}:", kind);
  for (int index = 0; index < sk_GENERAL_NAME_num(names.get()); ++index) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(names.get(), index);
    if (name->type != GEN_URI) continue;
    const std::string_view uri = view(name->d.uniformResourceIdentifier);
    if (uri.starts_with(prefix)) return std::string(uri.substr(prefix.size()));
  }
  return std::nullopt;
}

std::optional<Identity> Certificate::claimed_identity() const {
  for (const Role role : {Role::bank, Role::coordinator, Role::analyst}) {
    if (const auto name = claim(name_of(role)); name && is_safe_name(*name)) return Identity{*name, role};
  }
  return std::nullopt;
}

Chain parse_chain(std::string_view pem) {
  Chain chain;
  for (const auto& read : read_all(pem, PEM_read_bio_X509, X509_free, "certificate")) chain.emplace_back(read.get());
  return chain;
}

std::string to_pem(const Chain& chain) {
  std::string pem;
  for (const Certificate& certificate : chain) pem += certificate.pem();
  return pem;
}

std::vector<RevocationList> parse_revocation_lists(std::string_view pem) {
  return read_all(pem, PEM_read_bio_X509_CRL, X509_CRL_free, "revocation list");
}

}  // namespace hanse
