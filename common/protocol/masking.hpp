// The terms of secure aggregation: whom a bank trusts, and with whom it masks a round's answers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/digest.hpp"

namespace hanse {

class Certificate;

struct Pin {
  std::string bank;
  std::string key;  // The fingerprint of its certificate's key.
  bool operator==(const Pin&) const = default;
};

/// The banks that a policy allows masks with, its own among them, and how many of them it assumes honest.
struct Peers {
  std::uint32_t honest = 0;
  std::vector<Pin> banks;
  bool operator==(const Peers&) const = default;

  /// How many are honest in a roster of that many of them. The coordinator chooses who is absent, so each absent bank
  /// counts as an honest one. The bank itself always remains.
  std::uint32_t honest_among(std::size_t roster) const;
};

/// A bank's X25519 key for one job, signed with its certificate's key.
struct MaskKey {
  std::string bank;
  Bytes key;
  std::string chain;  // In PEM.
  Bytes signature;
  bool operator==(const MaskKey&) const = default;

  /// What the signature covers.
  std::string statement(std::string_view job) const;
};

/// What a bank gives when it accepts a job with secure aggregation.
struct Pledge {
  MaskKey key;
  Peers peers;
};

/// How to mask a round. Masks cancel only among banks that were given the same.
struct Masking {
  std::vector<MaskKey> roster;  // By rising name.
  std::uint32_t attempt = 0;    // How many of the job's masked rounds were given up before.
  std::uint32_t honest = 0;     // Each bank adds one part in this many of the noise.
};

/// A masking in brief, as a log keeps it.
struct Masked {
  std::string roster;  // SHA-256 of the banks' names and X25519 keys, in hexadecimal.
  std::uint32_t banks = 0;
  std::uint32_t attempt = 0;
  std::uint32_t honest = 0;
  bool operator==(const Masked&) const = default;
};

Masked summary_of(const Masking& masking);

Pin pin_of(std::string bank, const Certificate& certificate);

}  // namespace hanse
