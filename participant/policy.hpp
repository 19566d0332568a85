// What a bank allows. It comes from the bank's own settings, and no job can change it.
#pragma once

#include <optional>
#include <vector>

#include "common/privacy/budget.hpp"
#include "common/protocol/masking.hpp"
#include "common/protocol/query.hpp"

namespace hanse {

class Settings;

inline constexpr double kMostDelta = 1e-3;

struct Policy {
  Epsilon budget;    // For the life of the ledger. There is no default.
  double delta = 0;  // Above 0, the ledger counts in zCDP and Gaussian noise is allowed.
  std::optional<Epsilon> job_limit;
  std::vector<QueryKind> queries = every_query_kind();
  bool approval = false;  // Whether each job waits for the operator.
  Peers peers;            // Without any, the bank refuses secure aggregation.

  static std::vector<QueryKind> every_query_kind();
};

/// Reads the keys `budget`, `delta`, `job_limit`, `queries` and `approval`, and the table `secure_aggregation`.
Policy read_policy(const Settings& table);

}  // namespace hanse
