// The CSV reader on any bytes: it may refuse them with an Error, and what it accepts reads the same under its schema.
// Links: participant/data/csv/moments.cpp
#include <cstdlib>
#include <optional>

#include "participant/data/inference.hpp"
#include "tests/fuzz/memory_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace hanse;
  const DataFile file{.path = memory_file({data, size})};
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
