// One snapshot of a bank's rows, divided into folds and laid out for answering queries.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/base/digest.hpp"
#include "common/model/schema.hpp"
#include "common/privacy/fold.hpp"
#include "participant/data/score_memo.hpp"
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
  std::shared_ptr<ScoreMemo> memo = std::make_shared<ScoreMemo>();
};

class RemoteRows;

/// A hash of each row's values. It is not cryptographic.
std::vector<std::uint64_t> row_hashes(const Table& table);

/// By customer, time and values, so that the order in which rows came has no bearing on any sum.
Table in_canonical_order(Table table);

class Silo {
 public:
  /// A unit's fold is a keyed hash of its customer, else of its id, else of its position.
  Silo(Schema schema, Table table, const FoldRule& rule);
  /// Rows that other machines hold. Such a silo gives bounded sums, and has no folds to read.
  Silo(Schema schema, std::shared_ptr<const RemoteRows> rows) : schema_(std::move(schema)), remote_(std::move(rows)) {}

  const Schema& schema() const { return schema_; }
  const FoldRows& fold(Fold fold) const;
  const RemoteRows* remote() const { return remote_.get(); }
  Unit unit() const { return schema_.unit(); }

 private:
  Schema schema_;
  PerFold<FoldRows> folds_;
  std::shared_ptr<const RemoteRows> remote_;
};

}  // namespace hanse
