// The whole command line, which the program and the Python package both start.
#pragma once

namespace hanse::cli {

/// Returns the exit status.
int run(int argc, const char* const* argv);

}  // namespace hanse::cli
