// The CSV reader on any bytes: it may refuse them with an Error, and what it accepts reads the same under its schema.
// Links: participant/data/csv/moments.cpp
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>

#include "participant/data/inference.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace hanse;
  static const int descriptor = memfd_create("rows", 0);
  if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, data, size, 0) < 0) std::abort();
  const DataFile file{.path = fmt::format("/proc/self/fd/{}", descriptor)};
  std::optional<Dataset> inferred;
  try {
    inferred = infer_dataset(file, {.label = "y"});
  } catch (const Error&) {
    return 0;
  }
  inferred->schema.hash();
  if (read_dataset(file, inferred->schema).table.labels != inferred->table.labels) std::abort();
  return 0;
}
