// The driver's side of a silo on a cluster. It adds up the partitions' exact sums, each once, for the bank's one gate.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "participant/cluster/partition.hpp"
#include "participant/daemon.hpp"

namespace hanse::cluster {

/// In a silo. A unit adds at most 2²² steps to a sum, so sums stay under 2⁵⁵.
inline constexpr std::uint64_t kMostClusterRows = std::uint64_t{1} << 33;
inline constexpr std::size_t kMostPartitions = 1'000'000;

/// Packed partitions that a cluster holds until `run` is destroyed.
struct Pinned {
  std::vector<Bytes> summaries;  // In the order of the partitions. Empty for one without rows.
  /// Has each of these partitions reply to a request, and gives the replies in any order. The cluster schedules and
  /// retries the work, and may compute a lost partition anew.
  std::function<std::vector<Bytes>(const Bytes& request, std::span<const std::uint32_t> partitions)> run;
};

/// The snapshot's sums throw unless each partition replies once, from the rows that it had when it was pinned.
/// Where `local_fits`, the silo is held to the kMostRows that their proof assumes.
Loaded take_snapshot(const Reading& reading, Pinned pinned, FoldRule rule, const Provenance& provenance,
                     bool local_fits);

}  // namespace hanse::cluster
