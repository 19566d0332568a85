// Supplies a participant daemon with snapshots that a cluster holds.
#pragma once

#include <optional>

#include "participant/cluster/driver.hpp"

namespace hanse::cluster {

struct Cluster {
  /// As in Supplier, for the settings' table.
  std::function<std::string()> stamp_table;
  /// Has each partition of the files, or else of the settings' table, packed and kept.
  std::function<Pinned(const Reading&, const std::optional<StoredRows>&)> pin;
};

/// The settings must outlive it.
Supplier supplier_of(const ParticipantSettings& settings, Cluster cluster);

}  // namespace hanse::cluster
