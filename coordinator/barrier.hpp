// Lets many learners, each plain synchronous code on its own thread, ask their queries as one batch a round.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/learn/inquiry.hpp"

namespace hanse {

/// Gets the queries of every learner that is still working, in the learners' order, and how many have finished.
using AskAll = std::function<std::vector<Estimate>(std::span<const Query> batch, std::size_t finished)>;

/// What a learner is told of the banks, so that it can plan for their noise.
struct Turnout {
  std::size_t banks = 1;
  PerFold<double> noises{1, 1, 1};  // As in Source::noises().
};
using TurnoutFor = std::function<Turnout(std::uint32_t run)>;

/// Runs `learn` once for each of `runs`, with a source that numbers that run's queries. `ask` and `turnout` run
/// on the calling thread. The first failure stops every learner and is thrown from here.
void run_in_step(std::span<const std::uint32_t> runs, const TurnoutFor& turnout, const AskAll& ask,
                 const std::function<void(std::uint32_t run, Source& source)>& learn);

}  // namespace hanse
