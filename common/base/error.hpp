// The error that a user reads: it names the file, line or setting, what was found, and what to do next.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace hanse {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace hanse
