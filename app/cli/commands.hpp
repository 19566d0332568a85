// Each function adds one group of commands, whose callbacks do the work and throw on failure.
#pragma once

#include <CLI/CLI.hpp>

namespace hanse::cli {}  // namespace hanse::cli
