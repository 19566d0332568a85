// Runs long work without the interpreter's lock, while the caller shows its progress and waits for Ctrl-C.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "python/native/bindings.hpp"

namespace hanse::python {

/// Tells what the work is doing now, or nothing new with an empty text. It throws once the caller has given up.
using Checkpoint = std::function<void(const std::string& stage)>;

/// Passes each stage to `progress`, unless that is None. If that or a signal's handler raises, the work has a moment
/// to reach a checkpoint and clean up, and is then left to reach one alone. So `work` must capture by value.
void watch(std::function<void(const Checkpoint&)> work, const py::object& progress);

/// Likewise, for work with a result.
template <class Work>
auto result_of(Work work, const py::object& progress) {
  const auto result = std::make_shared<std::optional<std::invoke_result_t<Work, const Checkpoint&>>>();
  watch([result, work = std::move(work)](const Checkpoint& checkpoint) { result->emplace(work(checkpoint)); },
        progress);
  return std::move(**result);
}

}  // namespace hanse::python
