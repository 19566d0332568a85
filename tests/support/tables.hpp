// Small generated silos and queries.
#pragma once

#include "common/protocol/query.hpp"
#include "participant/data/silo.hpp"

namespace hanse::testing {

/// Two numbers, "amount" and "age", and a category "channel" with two levels.
Schema small_schema();

/// Rows whose log-odds of fraud are −4 + 1.5·amount − 0.5·(age − 40)/10, plus 1 in the second channel.
Table small_table(std::size_t rows, std::uint64_t seed = 1);

Silo small_silo(std::size_t rows, std::uint64_t seed = 1);

/// Counts each class: 4 values, of which the first is the genuine rows and the third the frauds.
Query count_query(std::uint32_t run, std::uint32_t sequence, Cost cost, Fold fold = Fold::train);

}  // namespace hanse::testing
