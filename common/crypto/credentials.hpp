// What a member needs to prove who it is and to check others, and the keyring that keeps it up to date.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>

#include "common/base/files.hpp"
#include "common/crypto/trust.hpp"

namespace hanse {

struct Credentials {
  PrivateKey key;
  Chain chain;
  Trust trust;
  Identity identity;
};

struct CredentialFiles {
  std::filesystem::path key;
  std::filesystem::path certificate;
  std::filesystem::path authority;
  std::filesystem::path revocations;  // Optional. One or more lists.
  std::filesystem::path endorsement;  // Optional. With it, `certificate` is a corporate one as it was issued.
};

/// What `parse` makes of a file's text, with the file's name in any error.
template <class Parse>
auto parse_file(const std::filesystem::path& path, Parse parse) {
  const std::string text = read_file(path);
  try {
    return parse(text);
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

/// `revocations` may be empty.
Trust load_trust(const std::filesystem::path& authority, const std::filesystem::path& revocations);

/// Refuses a key that does not match, or a foreign certificate. For expiry and revocation, ask `trust.verify(chain)`.
Credentials load_credentials(const CredentialFiles& files);

/// Thread-safe.
class Keyring {
 public:
  explicit Keyring(Credentials fixed);
  explicit Keyring(CredentialFiles files);

  std::shared_ptr<const Credentials> current() const;
  /// Reads the files again and returns whether they changed. It is cheap enough to call every second. If they are
  /// unusable it throws, once for each change, and the former credentials stay.
  bool reload();

 private:
  CredentialFiles files_;
  mutable std::mutex mutex_;
  Bytes digest_;
  std::shared_ptr<const Credentials> current_;
};

}  // namespace hanse
