#include "common/page/html.hpp"

namespace hanse {

std::string Html::escape(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  constexpr std::string_view kEntities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string escaped;
  for (const char letter : text) {
    const auto special = kSpecial.find(letter);
    escaped += special == std::string_view::npos ? std::string_view(&letter, 1) : kEntities[special];
  }
  return escaped;
}

}  // namespace hanse
