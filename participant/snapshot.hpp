// One loading of a bank's data, and how its ledger tells it from another.
#pragma once

#include <memory>
#include <string>

#include "common/audit/entry.hpp"
#include "participant/data/silo.hpp"

namespace hanse {

struct Snapshot {
  std::shared_ptr<const Silo> silo;
  audit::DataLoaded entry;  // For the log. Two snapshots with one tag have the same rows in the same folds.
};

struct Provenance {
  /// Changes whenever the operator refreshes the data, whether or not any row did, and not on a plain restart: the
  /// file's modification time and the cut-off date, say. The coordinator can tell that it changed and nothing more.
  std::string stamp;
  /// The bank's own names for the id and customer columns, where it maps them onto the schema's.
  std::string unit_columns;
};

/// Without an id or a customer, a row's fold follows from its position.
inline bool folds_by_position(const Schema& schema) { return schema.customer.empty() && schema.id.empty(); }

/// Tells the operator what the ledger assumes of the ids across refreshes, and how to declare that they changed.
/// Nothing can check it: a respelled id looks like a new unit, and a budget that followed the ids would show them.
std::string duty_for_ids(const Schema& schema);

/// The log's entry for rows with this digest. It turns the ledger's `rule` into the one under which they are dealt.
audit::DataLoaded identify(const Schema& schema, const Bytes& digest, const Provenance& provenance, FoldRule& rule);

/// Deals the rows to folds under the ledger's rule. The tag covers the rows as well as the stamp, so an edit that hides
/// from the stamp still counts as a refresh.
Snapshot take_snapshot(const Schema& schema, Table table, FoldRule rule, const Provenance& provenance);

}  // namespace hanse
