#include "common/base/printable.hpp"

#include <algorithm>

namespace hanse {

std::string printable(std::string_view text) {
  constexpr std::size_t kMostBytes = 4000;
  std::string shown(text.substr(0, kMostBytes));
  std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  // A terminal obeys U+0080 to U+009F too.
  for (std::size_t at = 0; (at = shown.find('\xc2', at)) != std::string::npos; ++at) {
    if ((shown[at + 1] & 0xe0) == 0x80) shown.replace(at, 2, " ");
  }
  return shown;
}

}  // namespace hanse
