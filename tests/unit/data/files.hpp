// Reads text as if it were a file.
#pragma once

#include <gmock/gmock.h>

#include "participant/data/inference.hpp"
#include "tests/support/scratch.hpp"

namespace hanse::testing {

inline Dataset infer(std::string_view text, const Roles& roles = {.label = "y"}, const CsvFormat& format = {}) {
  const Scratch folder;
  return infer_dataset({folder.write("rows.csv", text), format}, roles);
}

inline Dataset read(std::string_view text, const Schema& schema, const Mapping& mapping = {},
                    const ReadOptions& options = {}) {
  const Scratch folder;
  return read_dataset({folder.write("rows.csv", text), {}, mapping}, schema, options);
}

template <class Step>
std::string refusal(const Step& step) {
  try {
    step();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

/// `header`, then row(0), row(1)... The default is many stretches long.
template <class Row>
std::string rows(std::string header, const Row& row, int count = 120'000) {
  for (int index = 0; index < count; ++index) header.append("\n").append(row(index));
  return header + "\n";
}

}  // namespace hanse::testing
