// Divides a sweep into runs and gives each its budget, before anything is asked.
#pragma once

#include <optional>
#include <vector>

#include "coordinator/sweep.hpp"

namespace hanse {

inline constexpr std::uint32_t kGroundworkRun = 0;  // The other runs count from one.

struct RunAllotment {
  double epsilon = 0;
  std::uint32_t repeat = 0;
  PerFold<Cost> budget;      // What its learner may spend: with the groundwork's, at most ε in each fold.
  std::uint32_t leader = 0;  // The run whose training answers it is derived from, or its own number.
};

struct Allotment {
  std::optional<PerFold<Cost>> groundwork;  // Where the runs share it.
  std::vector<RunAllotment> runs;           // Run n is at n − 1.
};

Allotment allot(const Sweep& sweep);

}  // namespace hanse
