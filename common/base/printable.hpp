// Makes a peer's or a file's words safe to show to a person.
#pragma once

#include <string>
#include <string_view>

namespace hanse {

/// Cut short, and without control characters.
std::string printable(std::string_view text);

}  // namespace hanse
