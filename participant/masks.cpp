#include "participant/masks.hpp"

#include <algorithm>
#include <boost/endian/conversion.hpp>

#include "common/privacy/random.hpp"

namespace hanse {
namespace {

constexpr std::string_view kMaskKeyTitle = "hanse mask secret 1\n";

AgreementKey parse_key(std::string_view text) {
  return AgreementKey(from_hex(text.starts_with(kMaskKeyTitle) ? text.substr(kMaskKeyTitle.size()) : ""));
}

}  // namespace

void Masks::apply(std::string_view query_hash, std::span<std::int64_t> values) const {
  std::vector<std::uint64_t> words(values.size());
  for (const Pair& pair : pairs_) {
    Random::seeded(pair.seed + std::string(query_hash)).fill(std::as_writable_bytes(std::span(words)));
    for (std::size_t index = 0; index < values.size(); ++index) {
      const std::uint64_t mask = boost::endian::little_to_native(words[index]);
      values[index] = static_cast<std::int64_t>(static_cast<std::uint64_t>(values[index]) + (pair.adds ? mask : -mask));
    }
  }
}

MaskKeys::MaskKeys(std::filesystem::path folder, std::shared_ptr<Keyring> keyring, Peers peers)
    : folder_(std::move(folder)), keyring_(std::move(keyring)), peers_(std::move(peers)) {
  if (!exists(folder_)) return;
  for (const auto& file : std::filesystem::directory_iterator(folder_)) {
    if (file.path().extension() == ".key") {
      jobs_.emplace(file.path().stem(), JobKeys{parse_file(file.path(), parse_key)});
    } else {
      remove(file.path());  // A write that a crash cut short.
    }
  }
}

void MaskKeys::create(const std::string& job) {
  Bytes secret(kAgreementKeyBytes, '\0');
  Random::secret().fill(std::as_writable_bytes(std::span(secret)));
  if (!folder_.empty()) {
    write_file(folder_ / (job + ".key"), std::string(kMaskKeyTitle) + to_hex(secret),
               {.replace = true, .owner_only = true});
  }
  jobs_.insert_or_assign(job, JobKeys{AgreementKey(secret)});
}

std::optional<Pledge> MaskKeys::pledge(const std::string& job) const {
  const auto keys = jobs_.find(job);
  if (keys == jobs_.end()) return std::nullopt;
  const auto credentials = keyring_->current();
  MaskKey key{credentials->identity.name, keys->second.own.public_key(), to_pem(credentials->chain)};
  key.signature = credentials->key.sign(key.statement(job));
  return Pledge{key, peers_};
}

Masks MaskKeys::masks(const std::string& job, const Masking& masking) {
  if (!jobs_.contains(job)) fail("the bank has lost its mask key for the job");
  auto& [own, agreed] = jobs_.at(job);
  const std::string name = keyring_->current()->identity.name;
  const auto& roster = masking.roster;
  if (std::ranges::adjacent_find(roster, std::greater_equal(), &MaskKey::bank) != roster.end()) {
    fail("a roster lists each bank once, by rising name");
  }
  const auto self = std::ranges::find(roster, name, &MaskKey::bank);
  if (self == roster.end() || self->key != own.public_key()) fail("the roster lacks this bank's mask key");

  const Masked terms = summary_of(masking);
  const std::string binding =
      fmt::format("hanse masks 1\n{}\n{}\n{}\n{}\n", job, terms.roster, terms.attempt, terms.honest);
  Masks masks;
  masks.shares_ = masking.honest;
  for (const MaskKey& peer : roster) {
    if (peer.bank == name) continue;
    if (const auto known = agreed.find(peer.bank); known == agreed.end() || known->second.peer != peer) {
      check(job, peer);
      agreed[peer.bank] = {peer, own.agree(peer.key)};
    }
    // A peer can sign another's public key. Without the names, their two masks would be equal, and could cancel.
    const auto [first, second] = std::minmax(name, peer.bank);
    const Bytes seed = sha256(fmt::format("{}{}{}\n{}", agreed.at(peer.bank).secret, binding, first, second));
    masks.pairs_.push_back({seed, name < peer.bank});
  }
  return masks;
}

// The authority alone is not enough: whoever runs it could make up peers, and then knows every mask.
void MaskKeys::check(const std::string& job, const MaskKey& peer) const {
  check_name(peer.bank, "a bank in the roster");
  const Chain chain = parse_chain(peer.chain);
  if (!std::ranges::contains(peers_.banks, pin_of(peer.bank, chain.front()))) {
    fail("the bank's policy does not pin the key that the roster gives for {}", peer.bank);
  }
  if (keyring_->current()->trust.verify(chain) != Identity{peer.bank, Role::bank} ||
      !chain.front().verifies(peer.statement(job), peer.signature)) {
    fail("{} did not sign the mask key that the roster gives for it", peer.bank);
  }
}

void MaskKeys::keep_only(const std::set<std::string>& jobs) {
  std::erase_if(jobs_, [&](const auto& entry) {
    if (jobs.contains(entry.first)) return false;
    if (!folder_.empty()) remove(folder_ / (entry.first + ".key"));
    return true;
  });
}

}  // namespace hanse
