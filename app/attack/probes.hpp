// The worst cases: pairs of silos that differ by one planted unit, and the queries that this unit moves the most.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "common/protocol/query.hpp"
#include "participant/data/silo.hpp"

namespace hanse::attack {

inline constexpr std::size_t kPlantedRows = 20;  // Of the planted customer.

struct Probe {
  std::string_view name;
  Query query;  // Without its cost.
};

/// One for each way in which a bank adds up rows. The planted unit is far past the clip of each.
std::vector<Probe> probes();

/// A few ordinary rows and, if `planted`, a fraud with an extreme amount or a customer with many such rows.
std::shared_ptr<const Silo> probe_silo(Unit unit, bool planted);

}  // namespace hanse::attack
