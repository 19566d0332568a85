// The words that stand for an enum's values in flags, files and messages.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "common/base/error.hpp"

namespace hanse {

/// Specialise this beside an enum, with one word for each value, in order.
template <class Enum>
inline constexpr auto kNames = nullptr;

template <class Enum>
std::string_view name_of(Enum value) {
  return kNames<Enum>.at(std::to_underlying(value));
}

/// False for a value that only a peer's bytes could have made.
template <class Enum>
bool is_named(Enum value) {
  return static_cast<std::size_t>(value) < kNames<Enum>.size();
}

template <class Enum>
std::string choices_of() {
  std::string choices;
  for (const std::string_view name : kNames<Enum>) choices.append(choices.empty() ? "" : "|").append(name);
  return choices;
}

template <class Enum>
Enum parse_name(std::string_view word, std::string_view setting) {
  for (std::size_t index = 0; index < kNames<Enum>.size(); ++index) {
    if (word == kNames<Enum>[index]) return static_cast<Enum>(index);
  }
  fail("{} is '{}': use one of {}", setting, word, choices_of<Enum>());
}

}  // namespace hanse
