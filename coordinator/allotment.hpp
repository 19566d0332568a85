// Divides a sweep into runs and gives each its budget, before anything is asked.
#pragma once

#include <vector>

#include "coordinator/sweep.hpp"

namespace hanse {

struct RunAllotment {
  std::uint32_t run = 0;
  std::uint32_t method = 0;
  double epsilon = 0;
  std::uint32_t repeat = 0;
  PerFold<Cost> budget;      // What its learner may spend: with the groundwork's, at most ε in each fold.
  std::uint32_t leader = 0;  // The run whose training answers it is derived from, or its own number.
};

/// The first run numbers are the methods' own, for their groundwork. Those of `runs` follow in order.
struct Allotment {
  std::vector<Plan> methods;
  std::vector<RunLimit> groundwork;  // One for each method, where its runs share it, or else none.
  std::vector<RunAllotment> runs;

  bool is_groundwork(std::uint32_t run) const { return run < methods.size(); }
  const RunAllotment& at(std::uint32_t run) const { return runs.at(run - methods.size()); }
  const Recipe& recipe_of(std::uint32_t run) const { return methods[is_groundwork(run) ? run : at(run).method].recipe; }
};

Allotment allot(const Sweep& sweep);

}  // namespace hanse
