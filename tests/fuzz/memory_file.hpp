// A file in memory, for the parsers that take a path.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>

namespace hanse {

/// The path of a file that holds these bytes until the next call.
inline std::string memory_file(std::string_view bytes) {
  static const int descriptor = memfd_create("fuzzed", 0);
  if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, bytes.data(), bytes.size(), 0) < 0) std::abort();
  return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace hanse
