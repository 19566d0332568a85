#include "certs/files.hpp"

#include <strings.h>

#include <algorithm>

#include "common/audit/receipt.hpp"
#include "common/base/new_files.hpp"
#include "common/crypto/agreement.hpp"
#include "common/crypto/openssl.hpp"

namespace hanse::certs {
namespace {

using Path = std::filesystem::path;

constexpr std::string_view kKeyName = "authority.key";
constexpr std::string_view kListName = "revoked.crl";
constexpr std::string_view kIssuedName = "issued";

std::string day_of(Moment moment) { return to_text(moment).substr(0, 10); }

void check_absent(std::initializer_list<Path> paths) {
  for (const Path& path : paths) {
    if (exists(path))
      fail("{} already exists, and nothing is overwritten: choose another place with --out", path.string());
  }
}

bool same_holder(const Certificate& one, const Certificate& other) {
  return EVP_PKEY_eq(X509_get0_pubkey(one.get()), X509_get0_pubkey(other.get())) == 1 &&
         one.claimed_identity() == other.claimed_identity() && one.claim("holder") == other.claim("holder");
}

/// The authority's folder: its key, its revocation list and a copy of all that it has signed.
class Office {
 public:
  explicit Office(Path folder)
      : folder_(std::move(folder)),
        authority_(parse_file(folder_ / kKeyName, PrivateKey::from_pem),
                   parse_file(folder_ / kAuthorityName, parse_chain).front()),
        list_(parse_file(folder_ / kListName, parse_revocation_lists).front()) {
    create_directory(folder_ / kIssuedName);
    for (const auto& file : std::filesystem::directory_iterator(folder_ / kIssuedName)) {
      if (file.path().extension() == ".crt") issued_.push_back(parse_file(file.path(), parse_chain).front());
    }
  }

  const Authority& authority() const { return authority_; }
  const Chain& issued() const { return issued_; }

  bool revoked(const Certificate& certificate) const {
    X509_REVOKED* entry = nullptr;
    return X509_CRL_get0_by_cert(list_.get(), &entry, certificate.get()) == 1;
  }

  /// Writes `chain`, whose last certificate is the one just signed.
  std::string hand_out(const Chain& chain, const Path& out, bool new_key, WriteOptions options = {}) const {
    const Certificate& fresh = chain.back();
    const Identity identity = *fresh.claimed_identity();
    for (const Certificate& former : issued_) check_against(former, fresh, new_key);
    if (!options.replace) check_absent({out});
    // Recorded first: what the authority has no record of, it cannot revoke by name.
    write_file(folder_ / kIssuedName / fmt::format("{}-{}.crt", identity.name, fresh.serial()), fresh.pem());
    write_file(out, to_pem(chain), options);
    return fmt::format("Wrote {} for the {} {}, valid until {}.\nSend it to them with {} and {}.\n", out.string(),
                       name_of(identity.role), identity.name, day_of(fresh.not_after()),
                       (folder_ / kAuthorityName).string(), (folder_ / kListName).string());
  }

 private:
  void check_against(const Certificate& former, const Certificate& fresh, bool new_key) const {
    const Identity held = former.claimed_identity().value_or(Identity{});
    const Identity wanted = *fresh.claimed_identity();
    if (same_holder(former, fresh)) {
      // An endorsement's key is the corporate issuer's, which outlives the member's key that was lost.
      if (revoked(former) && !(new_key && fresh.claim("holder"))) {
        fail("this key of {} was revoked: they must send a request with a new key", held.name);
      }
    } else if (strcasecmp(held.name.c_str(), wanted.name.c_str()) == 0 && !revoked(former) &&
               former.not_after() > moment_now() && !(new_key && held == wanted)) {
      fail("the {} {} already has a certificate for another key. If this really is the same member, add --new-key",
           name_of(held.role), held.name);
    }
  }

  Path folder_;
  Authority authority_;
  RevocationList list_;
  Chain issued_;
};

std::string describe(const Certificate& certificate) {
  std::string text;
  if (const auto identity = certificate.claimed_identity()) {
    text = fmt::format("name         {}\nrole         {}{}\n", identity->name, name_of(identity->role),
                       certificate.claim("holder") ? " (an endorsement of a corporate certificate)" : "");
  }
  return text + fmt::format(
                    "subject      {}\nissuer       {}\nvalid        {} to {}\nserial       {}\nfingerprint  {}\nkey    "
                    "      {}\n",
                    certificate.subject(), certificate.issuer(), day_of(certificate.not_before()),
                    day_of(certificate.not_after()), certificate.serial(), certificate.fingerprint(),
                    key_fingerprint(certificate.get()));
}

}  // namespace

std::string create(const Path& folder, const std::string& name, const Validity& validity) {
  check_absent({folder / kKeyName, folder / kAuthorityName, folder / kListName});
  const Authority authority = Authority::create(name, validity);
  write_new_files({{.path = folder / kKeyName, .content = authority.key().pem(), .owner_only = true},
                   {folder / kAuthorityName, authority.certificate().pem()},
                   {folder / kListName, authority.revoke({})}});
  return fmt::format(
      "Made the authority {} in {}. Keep {} secret, and offline if you can.\n"
      "Members check their copy of {} against its fingerprint, {}\n",
      name, folder.string(), kKeyName, kAuthorityName, authority.certificate().fingerprint());
}

std::string request(const Identity& identity, const Path& folder, const Path& key) {
  const PrivateKey own = key.empty() ? PrivateKey::generate() : parse_file(key, PrivateKey::from_pem);
  const std::string text = make_request(own, identity);
  const Path key_file = key.empty() ? folder / (identity.name + ".key") : key;
  const Path request_file = folder / (identity.name + ".csr");
  check_absent({key.empty() ? key_file : Path(), request_file});
  std::vector<NewFile> files{{request_file, text}};
  if (key.empty()) files.insert(files.begin(), {.path = key_file, .content = own.pem(), .owner_only = true});
  write_new_files(files);
  return fmt::format(
      "Send {} to the consortium's authority. {} stays here.\nThey can check the key's fingerprint with you: {}\n",
      request_file.string(), key_file.string(), key_fingerprint(own.get()));
}

std::string sign(const Path& request, const Issue& issue) {
  const Office office(issue.authority);
  const Certificate certificate = parse_file(request, [&](std::string_view text) {
    const Identity asked = requested_identity(text);
    if (asked.role != issue.role && asked.role != Role::bank) {
      fail("{} asks to be {}, not {}: if that is right, add --role {}", asked.name, name_of(asked.role),
           name_of(issue.role), name_of(asked.role));
    }
    return office.authority().sign(text, {asked.name, issue.role}, issue.validity);
  });
  return office.hand_out({certificate}, issue.out.empty() ? Path(request).replace_extension(".crt") : issue.out,
                         issue.new_key) +
         fmt::format("The key's fingerprint is {}\n", key_fingerprint(certificate.get()));
}

std::string endorse(const Path& corporate, const std::string& name, const Issue& issue) {
  const Office office(issue.authority);
  const Chain chain = parse_file(corporate, [&](std::string_view text) {
    const Chain given = parse_chain(text);
    return Chain{given.front(), office.authority().endorse(given, {name, issue.role}, issue.validity)};
  });
  return office.hand_out(chain, issue.out.empty() ? corporate.parent_path() / (name + ".crt") : issue.out,
                         issue.new_key);
}

std::string renew(const Path& certificate, const Issue& issue) {
  const Office office(issue.authority);
  const Chain chain = parse_file(certificate, [&](std::string_view text) {
    Chain renewed = parse_chain(text);
    if (office.revoked(renewed.back())) fail("it is revoked: its owner must send a request with a new key");
    renewed.back() = office.authority().renew(renewed.back(), issue.validity);
    return renewed;
  });
  return office.hand_out(chain, issue.out.empty() ? certificate : issue.out, true, {.replace = issue.out.empty()});
}

std::string revoke(const Path& authority, const std::string& member) {
  const Office office(authority);
  Chain chosen;
  for (const Certificate& one : office.issued()) {
    if (one.claimed_identity().value_or(Identity{}).name == member) chosen.push_back(one);
  }
  if (chosen.empty() && is_regular_file(Path(member))) {
    const Certificate given = parse_file(member, parse_chain).back();
    std::ranges::copy_if(office.issued(), back_inserter(chosen),
                         [&](const auto& one) { return same_holder(one, given); });
  }
  if (chosen.empty()) fail("{} is neither a member nor a certificate that {} has signed", member, authority.string());
  const Path list = authority / kListName;
  write_file(list, office.authority().revoke(chosen, read_file(list)), {.replace = true});
  return fmt::format(
      "Revoked {} certificate{} of {}.\nCopy {} to the coordinator and the banks, which need no restart.\n",
      chosen.size(), chosen.size() == 1 ? "" : "s", chosen.front().claimed_identity()->name, list.string());
}

std::string show(const Path& file, const Path& authority, Path revocations) {
  if (read_file(file).contains("CERTIFICATE REQUEST-----")) {
    const Identity asked = parse_file(file, requested_identity);
    return fmt::format("A request to be the {} {}\n", name_of(asked.role), asked.name);
  }
  const Chain chain = parse_file(file, parse_chain);
  std::string text;
  for (const Certificate& certificate : chain) text += describe(certificate) + '\n';
  if (authority.empty()) return text + "Not checked: name the authority with --authority.\n";
  if (is_directory(authority) && revocations.empty()) revocations = authority / kListName;
  const Identity identity =
      load_trust(is_directory(authority) ? authority / kAuthorityName : authority, revocations).verify(chain);
  return text + fmt::format("Good for the {} {}{}.\n", name_of(identity.role), identity.name,
                            revocations.empty() ? ", but no revocation list was checked" : "");
}

}  // namespace hanse::certs
