#include "certs/authority.hpp"

#include <openssl/rand.h>

#include "common/crypto/openssl.hpp"

namespace hanse {
namespace {

using openssl::own;
using openssl::require;

constexpr std::chrono::days kBackdating{1};

auto asn1_time(Moment moment) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(moment).time_since_epoch().count();
  return own(ASN1_TIME_set(nullptr, seconds), ASN1_TIME_free);
}

auto subject_of(std::string_view name, std::string_view role) {
  check_name(name, "the name");
  auto subject = own(X509_NAME_new(), X509_NAME_free);
  for (const auto& [field, text] : {std::pair{NID_organizationalUnitName, role}, {NID_commonName, name}}) {
    require(X509_NAME_add_entry_by_NID(subject.get(), field, MBSTRING_UTF8, openssl::bytes(text),
                                       static_cast<int>(text.size()), -1, 0) == 1,
            "OpenSSL cannot write the name");
  }
  return subject;
}

std::string field_of(const X509_NAME* subject, int field) {
  std::array<char, 128> text{};
  X509_NAME_get_text_by_NID(subject, field, text.data(), text.size());
  return text.data();
}

auto parse_request(std::string_view pem) {
  auto request =
      own(PEM_read_bio_X509_REQ(openssl::reader(pem).get(), nullptr, openssl::no_passphrase, nullptr), X509_REQ_free);
  require(request != nullptr, "expected a signing request in PEM form, as `hanse certs request` writes it");
  require(X509_REQ_verify(request.get(), X509_REQ_get0_pubkey(request.get())) == 1, "the request's signature is wrong");
  return request;
}

/// Gives it a fresh serial number and its dates, and signs it.
Certificate sealed(X509* draft, const PrivateKey& key, const Validity& validity) {
  if (validity.length.count() < 1 || validity.length > 10 * kAuthorityLife) {
    fail("a certificate must last from 1 to {} days, not {}", 10 * kAuthorityLife.count(), validity.length.count());
  }
  const auto serial = own(BN_new(), BN_free);
  require(BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
              BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(draft)) != nullptr &&
              X509_set1_notBefore(draft, asn1_time(validity.start - kBackdating).get()) == 1 &&
              X509_set1_notAfter(draft, asn1_time(validity.start + validity.length).get()) == 1 &&
              X509_sign(draft, key.get(), EVP_sha256()) > 0,
          "OpenSSL cannot sign the certificate");
  return Certificate(draft);
}

struct Draft {
  const X509_NAME* subject;
  EVP_PKEY* key;
  std::vector<std::pair<int, std::string>> extensions;  // In the syntax of x509v3_config(5).
};

/// With no issuer, the certificate is its own.
Certificate issue(const Draft& draft, X509* issuer, const PrivateKey& key, const Validity& validity) {
  const auto made = own(X509_new(), X509_free);
  require(X509_set_version(made.get(), X509_VERSION_3) == 1 && X509_set_subject_name(made.get(), draft.subject) == 1 &&
              X509_set_issuer_name(made.get(), issuer ? X509_get_subject_name(issuer) : draft.subject) == 1 &&
              X509_set_pubkey(made.get(), draft.key) == 1,
          "OpenSSL cannot make a certificate");
  X509V3_CTX context;
  X509V3_set_ctx(&context, issuer ? issuer : made.get(), made.get(), nullptr, nullptr, 0);
  auto extensions = draft.extensions;
  if (issuer != nullptr) extensions.emplace_back(NID_authority_key_identifier, "keyid");
  for (const auto& [kind, value] : extensions) {
    const auto extension = own(X509V3_EXT_nconf_nid(nullptr, &context, kind, value.c_str()), X509_EXTENSION_free);
    require(extension && X509_add_ext(made.get(), extension.get(), -1) == 1, "OpenSSL cannot add an extension");
  }
  return sealed(made.get(), key, validity);
}

std::string uri_of(const Identity& identity) {
  check_name(identity.name, "the name");
  return fmt::format("URI:urn:hanse:{}:{}", name_of(identity.role), identity.name);
}

Certificate certify(const Authority& authority, EVP_PKEY* key, const Identity& identity, const Validity& validity) {
  const auto subject = subject_of(identity.name, name_of(identity.role));
  const Draft draft{subject.get(),
                    key,
                    {{NID_basic_constraints, "critical,CA:false"},
                     {NID_key_usage, "critical,digitalSignature"},
                     {NID_ext_key_usage, identity.role == Role::coordinator ? "serverAuth,clientAuth" : "clientAuth"},
                     {NID_subject_key_identifier, "hash"},
                     {NID_subject_alt_name, uri_of(identity)}}};
  return issue(draft, authority.certificate().get(), authority.key(), validity);
}

const Certificate& issuer_among(const Chain& corporate) {
  const Certificate& member = corporate.front();
  for (std::size_t index = 1; index < corporate.size(); ++index) {
    if (X509_verify(member.get(), X509_get0_pubkey(corporate[index].get())) == 1) return corporate[index];
    ERR_clear_error();
  }
  fail("the certificate of its issuer, {}, must follow it in the same file", member.issuer());
}

}  // namespace

std::string make_request(const PrivateKey& key, const Identity& identity) {
  const auto request = own(X509_REQ_new(), X509_REQ_free);
  require(X509_REQ_set_subject_name(request.get(), subject_of(identity.name, name_of(identity.role)).get()) == 1 &&
              X509_REQ_set_pubkey(request.get(), key.get()) == 1 &&
              X509_REQ_sign(request.get(), key.get(), nullptr) > 0,
          "OpenSSL cannot make the request");
  return openssl::written([&](BIO* out) { return PEM_write_bio_X509_REQ(out, request.get()) == 1; });
}

Identity requested_identity(std::string_view request) {
  const auto parsed = parse_request(request);
  const X509_NAME* subject = X509_REQ_get_subject_name(parsed.get());
  Identity identity{.name = field_of(subject, NID_commonName)};
  check_name(identity.name, "the request's name");
  // A request made by other tools has a department there, or nothing.
  const std::string unit = field_of(subject, NID_organizationalUnitName);
  for (const Role role : {Role::coordinator, Role::analyst}) {
    if (unit == name_of(role)) identity.role = role;
  }
  return identity;
}

Authority Authority::create(std::string_view name, const Validity& validity) {
  const PrivateKey key = PrivateKey::generate();
  const auto subject = subject_of(name, "authority");
  const Draft draft{subject.get(),
                    key.get(),
                    {{NID_basic_constraints, "critical,CA:true,pathlen:1"},
                     {NID_key_usage, "critical,keyCertSign,cRLSign"},
                     {NID_subject_key_identifier, "hash"},
                     {NID_subject_alt_name, fmt::format("URI:urn:hanse:authority:{}", name)}}};
  return {key, issue(draft, nullptr, key, validity)};
}

Authority::Authority(PrivateKey key, Certificate certificate)
    : key_(std::move(key)), certificate_(std::move(certificate)) {
  require(X509_check_private_key(certificate_.get(), key_.get()) == 1, "the authority's key is not its certificate's");
}

Certificate Authority::sign(std::string_view request, const Identity& identity, const Validity& validity) const {
  const auto parsed = parse_request(request);
  Certificate signed_one = certify(*this, X509_REQ_get0_pubkey(parsed.get()), identity, validity);
  Trust({certificate_}).standing({signed_one});  // Refuses a weak key now, and not when it first connects.
  return signed_one;
}

Certificate Authority::renew(const Certificate& old, const Validity& validity) const {
  require(old.claimed_identity() && X509_verify(old.get(), key_.get()) == 1, "this authority did not sign it");
  const auto copy = own(X509_dup(old.get()), X509_free);
  // Read back, since OpenSSL would otherwise keep the copy's former encoding and hash.
  return parse_chain(sealed(copy.get(), key_, validity).pem()).front();
}

Certificate Authority::endorse(const Chain& corporate, const Identity& identity, const Validity& validity) const {
  const Certificate& member = corporate.at(0);
  const Certificate& issuer = issuer_among(corporate);
  if (member.subject().empty())
    fail("the corporate certificate has no subject, so nothing tells it from its issuer's others");
  const ASN1_OCTET_STRING* key_id = X509_get0_subject_key_id(issuer.get());
  const Draft draft{X509_get_subject_name(issuer.get()),
                    X509_get0_pubkey(issuer.get()),
                    {{NID_basic_constraints, "critical,CA:true,pathlen:0"},
                     {NID_key_usage, "critical,keyCertSign,cRLSign"},
                     {NID_subject_key_identifier, key_id ? to_hex({reinterpret_cast<const char*>(key_id->data),
                                                                   static_cast<std::size_t>(key_id->length)})
                                                         : "hash"},
                     {NID_subject_alt_name,
                      fmt::format("{},URI:urn:hanse:holder:{}", uri_of(identity), to_hex(sha256(member.subject())))}}};
  Certificate endorsement = issue(draft, certificate_.get(), key_, validity);
  Trust({certificate_}).standing({member, endorsement});
  return endorsement;
}

std::string Authority::revoke(const Chain& revoked, std::string_view former_list) const {
  const RevocationList list =
      former_list.empty() ? RevocationList(X509_CRL_new(), X509_CRL_free) : parse_revocation_lists(former_list).front();
  require(former_list.empty() || X509_CRL_verify(list.get(), key_.get()) == 1, "this authority did not sign the list");
  const auto now = asn1_time(moment_now());
  for (const Certificate& certificate : revoked) {
    X509_REVOKED* entry = nullptr;
    if (X509_CRL_get0_by_serial(list.get(), &entry, X509_get0_serialNumber(certificate.get())) == 1) continue;
    entry = X509_REVOKED_new();
    require(X509_REVOKED_set_serialNumber(entry, X509_get_serialNumber(certificate.get())) == 1 &&
                X509_REVOKED_set_revocationDate(entry, now.get()) == 1 && X509_CRL_add0_revoked(list.get(), entry) == 1,
            "OpenSSL cannot add to the revocation list");
  }
  require(X509_CRL_set_version(list.get(), X509_CRL_VERSION_2) == 1 &&
              X509_CRL_set_issuer_name(list.get(), X509_get_subject_name(certificate_.get())) == 1 &&
              X509_CRL_set1_lastUpdate(list.get(), asn1_time(moment_now() - kBackdating).get()) == 1 &&
              X509_CRL_set1_nextUpdate(list.get(), X509_get0_notAfter(certificate_.get())) == 1 &&
              X509_CRL_sort(list.get()) == 1 && X509_CRL_sign(list.get(), key_.get(), EVP_sha256()) > 0,
          "OpenSSL cannot sign the revocation list");
  return openssl::written([&](BIO* out) { return PEM_write_bio_X509_CRL(out, list.get()) == 1; });
}

Credentials Authority::throwaway(const Identity& identity, const Validity& validity) const {
  const PrivateKey key = PrivateKey::generate();
  return {key, {certify(*this, key.get(), identity, validity)}, Trust({certificate_}), identity};
}

}  // namespace hanse
