// Who a member of the consortium is: a name and a role, as the authority wrote them into a certificate.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/base/names.hpp"

namespace hanse {

enum class Role : std::uint8_t { bank, coordinator, analyst };
template <>
inline constexpr auto kNames<Role> = std::array{"bank", "coordinator", "analyst"};

struct Identity {
  std::string name;
  Role role = Role::bank;
  bool operator==(const Identity&) const = default;
};

/// Up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit: safe as a file's name.
bool is_safe_name(std::string_view name);
void check_name(std::string_view name, std::string_view what);

}  // namespace hanse
