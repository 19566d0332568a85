// Reads a simulation's data and deals it out, keeping one copy of each row.
#pragma once

#include "app/loopback.hpp"
#include "app/simulation/simulation.hpp"
#include "common/privacy/random.hpp"

namespace hanse {

struct SimulatedBanks {
  Schema schema;
  std::vector<Circumstance> circumstances;
  std::vector<Bank> banks;  // This and the next two are in one order.
  std::vector<NamedSilo> silos;
  std::vector<Table> test_rows;
};

/// Refuses data that leaves a class out of the training rows or the test rows.
SimulatedBanks set_up_banks(const Simulation& simulation, Random& random, const Observer& observer);

/// The same rows without banks.
struct PooledRows {
  Schema schema;
  std::vector<Circumstance> circumstances;
  Table training;
  Table test;
};

PooledRows pool_rows(const Simulation& simulation, Random& random, const Observer& observer);

}  // namespace hanse
