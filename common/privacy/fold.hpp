// The disjoint parts of a silo. A unit is in one fold, so each fold has a budget of its own.
#pragma once

#include <cstdint>

#include "common/base/names.hpp"

namespace hanse {

enum class Fold : std::uint8_t { train, validation, test };
template <>
inline constexpr auto kNames<Fold> = std::array{"train", "validation", "test"};

template <class T>
using PerFold = std::array<T, kNames<Fold>.size()>;

/// What the guarantee protects: neighbouring tables differ by one of these.
enum class Unit : std::uint8_t { row, customer };
template <>
inline constexpr auto kNames<Unit> = std::array{"row", "customer"};

}  // namespace hanse
