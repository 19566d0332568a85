// Lets a program that goes on after Ctrl-C, such as Python, end long work that it began on a thread of its own.
#pragma once

#include <stop_token>

#include "common/base/error.hpp"

namespace hanse {

/// Set by whoever starts the thread. No other thread's work is affected.
inline thread_local std::stop_token own_stop;

/// Long work calls this now and then. In a parallel loop the starting thread takes part, and its error ends the loop.
inline void stop_if_asked() {
  if (own_stop.stop_requested()) fail("interrupted");
}

}  // namespace hanse
