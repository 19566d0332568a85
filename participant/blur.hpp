// How far a reply's time is blurred, so that the tick it meets says little about any one row.
#pragma once

#include <chrono>
#include <span>

#include "common/protocol/query.hpp"

namespace hanse {

using Delay = std::chrono::duration<double>;

/// A coordinator could pad a batch until one row's work decides which tick it meets. A secret delay, uniform over this
/// time, changes the chance of any tick by at most that row's work over it, which is kept under the batch's ε.
/// `bytes` is the size of the queries on the wire.
Delay blur_for(std::span<const Query> batch, std::size_t bytes);

/// How long a reply that is ready after `elapsed` still waits: for `delay`, and then until a whole number of ticks.
Delay wait_for_tick(Delay elapsed, Delay delay, Delay tick);

}  // namespace hanse
