// A receipt: the bank's signed word that its log had reached a certain line, which the coordinator countersigns.
// Whoever holds the latest one can show that a shorter log was cut off.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/crypto/credentials.hpp"

namespace hanse {

// What a ledger's folder holds for an auditor.
inline constexpr std::string_view kLogName = "audit.jsonl";
inline constexpr std::string_view kReceiptsName = "receipts.jsonl";
inline constexpr std::string_view kAuthorityName = "authority.crt";

struct Signature {
  std::string chain;  // PEM.
  Bytes value;
  bool operator==(const Signature&) const = default;
};

struct Receipt {
  std::string bank;
  std::uint64_t entries = 0;  // Lines of the log that it covers.
  std::string head;           // SHA-256 of the last of them, in hexadecimal.
  Moment time;                // By the bank's clock. Of two receipts, keep the one that arrived last.
  Signature by_bank;
  std::optional<Signature> by_coordinator;
  bool operator==(const Receipt&) const = default;
};

/// The text that `role` signs.
std::string statement(const Receipt& receipt, Role role);
Receipt countersign(Receipt receipt, const Credentials& coordinator);

/// One line of JSON without its line break, for the wire and for files. Decoding is safe on hostile bytes.
std::string encode(const Receipt& receipt);
Receipt decode_receipt(std::string_view line);
/// A file of receipts has one on each line.
std::vector<Receipt> read_receipts(const std::filesystem::path& path);

/// Checks signatures. It remembers chains, so keep one for a connection: a receipt then costs one verification.
class ReceiptChecker {
 public:
  /// With no trust it checks each signature against the chain that comes with it, whoever issued that.
  explicit ReceiptChecker(std::optional<Trust> trust) : trust_(std::move(trust)) {}

  /// Throws unless `receipt.bank` signed it while its certificate was good, and a coordinator made any
  /// countersignature.
  void check(const Receipt& receipt);

 private:
  struct Signer {
    Certificate certificate;
    Trust::Standing standing;
  };
  const Signer& signer(const std::string& chain);

  std::optional<Trust> trust_;
  std::map<std::string, Signer> signers_;
};

}  // namespace hanse
