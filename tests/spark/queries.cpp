// queries SCHEMA   prints a varied batch of queries for the schema, a line each: its kind and its bytes.
#include <fmt/core.h>

#include "common/model/schema_file.hpp"
#include "tests/support/batch.hpp"

int main(int count, char** arguments) {
  using namespace hanse;
  if (count != 2) return 2;
  for (const Query& query : testing::varied_batch(load_schema(arguments[1])))
    fmt::print("{} {}\n", name_of(query.kind()), to_hex(encode(query)));
}
