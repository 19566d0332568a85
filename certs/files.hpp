// The steps of `hanse certs`, on files. Each returns what to tell the user, and none overwrites a key.
#pragma once

#include <filesystem>
#include <string>

#include "certs/authority.hpp"

namespace hanse::certs {

struct Issue {
  std::filesystem::path authority;  // The folder that create() made.
  std::filesystem::path out;        // Empty: beside the input.
  Role role = Role::bank;
  Validity validity;
  bool new_key = false;  // Allows a name that another key already holds.
};

std::string create(const std::filesystem::path& folder, const std::string& name, const Validity& validity);
/// Makes a key too, unless `key` names one.
std::string request(const Identity& identity, const std::filesystem::path& folder, const std::filesystem::path& key);
std::string sign(const std::filesystem::path& request, const Issue& issue);
std::string endorse(const std::filesystem::path& corporate, const std::string& name, const Issue& issue);
/// With no `issue.out`, it replaces the certificate. The authority keeps the former one.
std::string renew(const std::filesystem::path& certificate, const Issue& issue);
/// `member` is a name, for all its certificates, or a certificate's file, for all of that key's.
std::string revoke(const std::filesystem::path& authority, const std::string& member);
/// A certificate or a request. With an authority's folder or certificate, it throws unless the certificate is good.
std::string show(const std::filesystem::path& file, const std::filesystem::path& authority,
                 std::filesystem::path revocations);

}  // namespace hanse::certs
