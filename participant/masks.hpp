// A bank's part in secure aggregation: its key for each job, and the pairwise masks that cancel in the sum over a
// roster. docs/secure-aggregation.md has the argument.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "common/crypto/agreement.hpp"
#include "common/crypto/credentials.hpp"
#include "common/protocol/masking.hpp"

namespace hanse {

/// One bank's masks under one masking.
class Masks {
 public:
  /// Adds the masks of the query with this hash, modulo 2⁶⁴.
  void apply(std::string_view query_hash, std::span<std::int64_t> values) const;
  /// Into how many shares the noise is split.
  std::uint32_t shares() const { return shares_; }

 private:
  friend class MaskKeys;
  struct Pair {
    Bytes seed;
    bool adds = false;  // The other bank subtracts.
  };
  std::vector<Pair> pairs_;
  std::uint32_t shares_ = 1;
};

class MaskKeys {
 public:
  /// `folder` keeps each open job's secret key through a restart. With an empty one, nothing is kept.
  MaskKeys(std::filesystem::path folder, std::shared_ptr<Keyring> keyring, Peers peers);

  /// Gives the job a fresh key, in place of any that an interrupted attempt left.
  void create(const std::string& job);
  /// Nothing for a job that has no key.
  std::optional<Pledge> pledge(const std::string& job) const;
  /// Refuses a roster that lacks this bank's key, or that has a key which no pinned bank signed for the job.
  Masks masks(const std::string& job, const Masking& masking);
  /// Destroys the keys of all other jobs.
  void keep_only(const std::set<std::string>& jobs);

 private:
  struct Agreed {
    MaskKey peer;
    Bytes secret;
  };
  struct JobKeys {
    AgreementKey own;
    std::map<std::string, Agreed> agreed;  // By bank, so that each signature is checked once.
  };
  void check(const std::string& job, const MaskKey& peer) const;

  std::filesystem::path folder_;
  std::shared_ptr<Keyring> keyring_;
  Peers peers_;
  std::map<std::string, JobKeys> jobs_;
};

}  // namespace hanse
