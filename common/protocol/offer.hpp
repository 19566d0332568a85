// What a bank is told about a job before it agrees to take part.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/privacy/budget.hpp"
#include "common/privacy/fold.hpp"
#include "common/protocol/query.hpp"

namespace hanse {

/// The most that one run's queries may cost, fold by fold. The bank holds the run to it.
struct RunLimit {
  std::uint32_t run = 0;
  PerFold<Cost> most;
  bool operator==(const RunLimit&) const = default;
};

struct Offer {
  std::string job;  // Unique for the life of a ledger.
  std::string analyst;
  std::string description;
  std::string schema_hash;
  std::vector<QueryKind> kinds;
  std::vector<RunLimit> runs;
  bool secure_aggregation = false;
  bool operator==(const Offer&) const = default;
};

}  // namespace hanse
