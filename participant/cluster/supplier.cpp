#include "participant/cluster/supplier.hpp"

#include <algorithm>

#include "participant/data/folder.hpp"

namespace hanse::cluster {

Supplier supplier_of(const ParticipantSettings& settings, Cluster cluster) {
  const bool of_files = !settings.spark || settings.spark->table.empty();
  const auto stamp_files = [&settings] { return std::to_string(stamp_of(settings.data.path)); };
  const auto load = [&settings, of_files, pin = std::move(cluster.pin)](std::int64_t today, FoldRule rule,
                                                                        const Provenance& provenance) {
    require_private_behaviours(settings.schema);
    Reading reading{settings.schema, settings.data.format, settings.data.mapping, settings.cut_off, today};
    const auto files = of_files ? std::optional(look_at(settings.data, reading)) : std::nullopt;
    const bool local_fits = std::ranges::contains(settings.ledger.policy.queries, QueryKind::local_fit);
    return take_snapshot(reading, pin(reading, files), std::move(rule), provenance, local_fits);
  };
  return {of_files ? stamp_files : std::move(cluster.stamp_table), load};
}

}  // namespace hanse::cluster
