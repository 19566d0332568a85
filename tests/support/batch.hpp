// Queries that reach every part of the query code, for comparing the sums of two silos.
#pragma once

#include <vector>

#include "common/protocol/query.hpp"

namespace hanse::testing {

/// Each kind of query in each fold, with all rows and with coins. The local fits come last.
std::vector<Query> varied_batch(const Schema& schema);

}  // namespace hanse::testing
