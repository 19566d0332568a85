#include "common/crypto/credentials.hpp"

#include "common/base/files.hpp"
#include "common/crypto/openssl.hpp"

namespace hanse {
namespace {

Bytes digest_of(const CredentialFiles& files) {
  Bytes digests;
  for (const auto& path : {files.key, files.certificate, files.authority, files.revocations, files.endorsement}) {
    try {
      if (!path.empty()) digests += sha256(read_file(path));
    } catch (const Error& error) {
      digests += error.what();  // Loading reports it.
    }
  }
  return digests;
}

}  // namespace

Trust load_trust(const std::filesystem::path& authority, const std::filesystem::path& revocations) {
  auto lists = revocations.empty() ? std::vector<RevocationList>{} : parse_file(revocations, parse_revocation_lists);
  return parse_file(authority, [&](std::string_view pem) { return Trust(parse_chain(pem), std::move(lists)); });
}

Credentials load_credentials(const CredentialFiles& files) {
  const PrivateKey key = parse_file(files.key, PrivateKey::from_pem);
  Chain chain = parse_file(files.certificate, parse_chain);
  if (!files.endorsement.empty()) chain = {chain.front(), parse_file(files.endorsement, parse_chain).back()};
  if (X509_check_private_key(chain.front().get(), key.get()) != 1) {
    ERR_clear_error();
    fail("{} is not the key of the certificate {}", files.key.string(), files.certificate.string());
  }
  const Trust trust = load_trust(files.authority, files.revocations);
  return {key, chain, trust, trust.standing(chain).identity};
}

Keyring::Keyring(Credentials fixed) : current_(std::make_shared<const Credentials>(std::move(fixed))) {}

Keyring::Keyring(CredentialFiles files)
    : files_(std::move(files)),
      digest_(digest_of(files_)),
      current_(std::make_shared<const Credentials>(load_credentials(files_))) {}

std::shared_ptr<const Credentials> Keyring::current() const {
  const std::scoped_lock lock(mutex_);
  return current_;
}

bool Keyring::reload() {
  const std::scoped_lock lock(mutex_);
  const Bytes digest = digest_of(files_);
  if (std::exchange(digest_, digest) == digest) return false;
  Credentials fresh = load_credentials(files_);
  if (fresh.identity != current_->identity) {
    fail("{} is now for the {} {}: a renewed certificate must keep its name and role", files_.certificate.string(),
         name_of(fresh.identity.role), fresh.identity.name);
  }
  current_ = std::make_shared<const Credentials>(std::move(fresh));
  return true;
}

}  // namespace hanse
