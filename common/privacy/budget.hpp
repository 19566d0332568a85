// Privacy costs as whole numbers of small units, so that they add up exactly and round only upwards.
#pragma once

#include <compare>
#include <cstdint>
#include <variant>

#include "common/base/names.hpp"

namespace hanse {

enum class Mechanism : std::uint8_t { laplace, gaussian };
template <>
inline constexpr auto kNames<Mechanism> = std::array{"laplace", "gaussian"};

template <std::int64_t UnitsInOne>
struct Amount {
  static constexpr std::int64_t kUnitsInOne = UnitsInOne;
  std::int64_t units = 0;

  double value() const { return static_cast<double>(units) / kUnitsInOne; }
  auto operator<=>(const Amount&) const = default;
  friend Amount operator-(Amount a, Amount b) { return {a.units - b.units}; }
  friend Amount operator+(Amount a, Amount b) {
    if (__builtin_add_overflow(a.units, b.units, &a.units)) fail("the privacy costs are too large to add up");
    return a;
  }
};

using Epsilon = Amount<1'000'000'000>;  // Pure differential privacy.
using Rho = Amount<1'000'000'000'000>;  // Zero-concentrated differential privacy.

/// What one answer costs. Its type selects the mechanism: ε is Laplace noise and ρ is Gaussian noise.
using Cost = std::variant<Epsilon, Rho>;

/// No query costs less, so a budget also bounds how often a bank's computing time can be observed.
inline constexpr Epsilon kLeastEpsilon{10'000};
inline constexpr Rho kLeastRho{50};  // kLeastEpsilon² / 2
inline constexpr double kMostEpsilon = 1000;

inline Mechanism mechanism_of(const Cost& cost) { return static_cast<Mechanism>(cost.index()); }

inline std::int64_t units_of(const Cost& cost) {
  return std::visit([](auto amount) { return amount.units; }, cost);
}

/// Its ε or its ρ.
inline double epsilon_or_rho(const Cost& cost) {
  return std::visit([](auto amount) { return amount.value(); }, cost);
}

/// The ε that a user typed, to nine decimals. Refuses what is not in (0, kMostEpsilon].
Epsilon to_epsilon(double epsilon);

/// What an answer costs in a ledger with δ > 0: its ρ, or ε²/2 rounded up.
Rho to_rho(const Cost& cost);

/// The ε at which ρ-zCDP gives (ε, δ)-privacy, rounded up (Canonne, Kamath, Steinke 2020, Corollary 13).
double epsilon_at(Rho rho, double delta);

/// The largest ρ that stays within (ε, δ).
Rho rho_within(Epsilon epsilon, double delta);

}  // namespace hanse
