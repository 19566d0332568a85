#include "common/privacy/budget.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hanse {

Epsilon to_epsilon(double epsilon) {
  if (!(epsilon >= 1e-9 && epsilon <= kMostEpsilon)) {
    fail("epsilon is {}: it must be above 0 and at most {}", epsilon, kMostEpsilon);
  }
  return {std::llround(epsilon * Epsilon::kUnitsInOne)};
}

Rho to_rho(const Cost& cost) {
  if (const auto* rho = std::get_if<Rho>(&cost)) return *rho;
  const __int128_t units = std::get<Epsilon>(cost).units;
  constexpr __int128_t kDivisor = __int128_t{2} * Epsilon::kUnitsInOne * Epsilon::kUnitsInOne / Rho::kUnitsInOne;
  const __int128_t rho = (units * units + kDivisor - 1) / kDivisor;
  if (rho > INT64_MAX) fail("the privacy cost is too large to account for");
  return {static_cast<std::int64_t>(rho)};
}

double epsilon_at(Rho rho, double delta) {
  if (!(delta > 0 && delta < 1)) fail("delta is {}: it must be above 0 and below 1", delta);
  if (rho.units <= 0) return 0;
  // Every Rényi order α > 1 gives a valid bound, so an inexact search for the best one errs on the safe side.
  double low = 1;
  double high = 2 + std::sqrt(-std::log(delta) / rho.value());
  for (int step = 0; step < 60; ++step) {
    const double order = std::midpoint(low, high);
    const double slope = rho.value() + std::log(order * delta) / ((order - 1) * (order - 1));
    (slope < 0 ? low : high) = order;
  }
  const double epsilon = high * rho.value() + std::log1p(-1 / high) - std::log(high * delta) / (high - 1);
  return std::max(0.0, epsilon * (1 + 1e-12) + 1e-14);
}

Rho rho_within(Epsilon epsilon, double delta) {
  Rho within{0};
  Rho beyond{std::llround((epsilon.value() + 1) * 2 * Rho::kUnitsInOne)};
  while (beyond.units - within.units > 1) {
    const Rho middle{std::midpoint(within.units, beyond.units)};
    (epsilon_at(middle, delta) <= epsilon.value() ? within : beyond) = middle;
  }
  return within;
}

}  // namespace hanse
