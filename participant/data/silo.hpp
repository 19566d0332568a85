// One snapshot of a bank's rows, divided into folds and laid out for answering queries.
#pragma once

#include <cstdint>
#include <vector>

#include "common/base/digest.hpp"
#include "common/model/schema.hpp"
#include "common/privacy/fold.hpp"
#include "participant/data/table.hpp"

namespace hanse {

/// How units are dealt to folds. A ledger fixes it for life.
struct FoldRule {
  Bytes key;  // Secret.
  double validation = 0.1;
  double test = 0.2;
};

struct FoldRows {
  Table table;                        // A customer's rows are adjacent.
  std::vector<std::uint32_t> tokens;  // Secret and independent, one a row. A row's coins come from its token alone.
};

class Silo {
 public:
  /// A unit's fold is a keyed hash of its customer, else of its id, else of its position.
  Silo(Schema schema, Table table, const FoldRule& rule);

  const Schema& schema() const { return schema_; }
  const FoldRows& fold(Fold fold) const { return folds_.at(static_cast<std::size_t>(fold)); }
  Unit unit() const { return schema_.customer.empty() ? Unit::row : Unit::customer; }

 private:
  Schema schema_;
  PerFold<FoldRows> folds_;
};

}  // namespace hanse
