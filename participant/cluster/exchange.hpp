// What a bank's driver and its executors say to each other. None of it may leave the bank.
#pragma once

#include "common/protocol/wire.hpp"
#include "participant/cluster/partition.hpp"

namespace hanse::cluster {

struct Summary {
  Bytes digest;  // SHA-256 of the packed rows.
  std::uint64_t rows = 0;
  std::uint64_t frauds = 0;
  std::uint64_t hashes = 0;         // The wrapping sum of the rows' hashes.
  std::vector<std::string> labels;  // Each spelling that occurs.

  void serialize(auto& archive) { archive(digest, rows, frauds, hashes, labels); }
};

struct Task {
  Bytes query;
  std::uint64_t coin_key = 0;
  std::vector<double> theta;  // For a LocalFit, where its derivatives are wanted.

  void serialize(auto& archive) { archive(query, coin_key, theta); }
};

/// Secret, for its fold key and coin keys.
struct Request {
  Bytes reading;
  FoldRule rule;
  std::vector<Task> tasks;

  void serialize(auto& archive) { archive(reading, rule.key, rule.validation, rule.test, tasks); }
};

struct Reply {
  std::uint32_t partition = 0;
  Bytes digest;                                 // Of the rows that were summed.
  Bytes request;                                // Its SHA-256.
  std::vector<std::vector<std::int64_t>> sums;  // One for each task.

  void serialize(auto& archive) { archive(partition, digest, request, sums); }
};

}  // namespace hanse::cluster
