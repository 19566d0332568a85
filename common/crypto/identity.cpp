#include "common/crypto/identity.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hanse {

bool is_safe_name(std::string_view name) {
  const auto plain = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9'); };
  return !name.empty() && name.size() <= 64 && plain(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return plain(c) || c == '.' || c == '-' || c == '_'; });
}

void check_name(std::string_view name, std::string_view what) {
  if (is_safe_name(name)) return;
  fail("{} is {:?}: use up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit", what,
       name.substr(0, 80));
}

}  // namespace hanse
