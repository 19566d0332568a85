// Runs long work without the interpreter's lock, while the caller shows its progress and waits for Ctrl-C.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "python/native/bindings.hpp"

namespace hanse::python {

/// Tells what the work is doing now, or nothing new with an empty text. It throws once the caller has given up.
using Checkpoint = std::function<void(const std::string& stage)>;

/// What a caller who gives up does until the work reaches a checkpoint.
enum class Ending : std::uint8_t {
  leave,
  await,  // For work that has files to remove. A second Ctrl-C leaves it.
};

/// Passes each stage to `progress`, unless that is None, and gives up if that or a signal's handler raises. The work
/// may outlive the call, so it must capture by value.
void watch(std::function<void(const Checkpoint&)> work, const py::object& progress, Ending ending = Ending::leave);

/// Likewise, for work with a result.
template <class Work>
auto result_of(Work work, const py::object& progress, Ending ending = Ending::leave) {
  const auto result = std::make_shared<std::optional<std::invoke_result_t<Work, const Checkpoint&>>>();
  watch([result, work = std::move(work)](const Checkpoint& checkpoint) { result->emplace(work(checkpoint)); }, progress,
        ending);
  return std::move(**result);
}

}  // namespace hanse::python
