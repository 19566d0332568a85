#include "common/protocol/masking.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/crypto/agreement.hpp"
#include "common/crypto/certificate.hpp"

namespace hanse {

std::uint32_t Peers::honest_among(std::size_t roster) const {
  const std::size_t absent = banks.size() - std::min(roster, banks.size());
  return absent < honest ? honest - absent : 1;
}

std::string MaskKey::statement(std::string_view job) const {
  return fmt::format("hanse mask key 1\n{}\n{}\n{}\n", job, bank, to_hex(key));
}

Masked summary_of(const Masking& masking) {
  Bytes hashes;
  for (const MaskKey& member : masking.roster) hashes += sha256(member.bank) + sha256(member.key);
  return {to_hex(sha256(hashes)), static_cast<std::uint32_t>(masking.roster.size()), masking.attempt, masking.honest};
}

Pin pin_of(std::string bank, const Certificate& certificate) {
  return {std::move(bank), key_fingerprint(certificate.get())};
}

}  // namespace hanse
