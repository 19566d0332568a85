#include "common/privacy/noise.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

namespace hanse {
namespace {

using Wide = __uint128_t;
// The Gaussian's acceptance test squares a product of 128-bit numbers. Overflow would throw, never wrap.
using Huge = boost::multiprecision::checked_uint512_t;

constexpr std::int64_t kMostSteps = std::int64_t{1} << 32;

/// Uniform on [0, bound), by rejection.
template <class Integer>
Integer below(const Integer& bound, Random& random) {
  unsigned bits = 0;
  Integer top = bound - 1;
  for (; top > UINT64_MAX; top >>= 64) bits += 64;
  const auto top_word = static_cast<std::uint64_t>(top);
  const std::uint64_t mask = top_word == 0 ? 0 : UINT64_MAX >> std::countl_zero(top_word);
  while (true) {
    Integer value = random() & mask;
    for (unsigned filled = 0; filled < bits; filled += 64) value = (value << 64) | random();
    if (value < bound) return value;
  }
}

/// True with probability exp(−numerator / denominator). Algorithm 1.
template <class Integer>
bool bernoulli_exp(Integer numerator, const Integer& denominator, Random& random) {
  for (; numerator > denominator; numerator -= denominator) {
    if (!bernoulli_exp<Wide>(1, 1, random)) return false;
  }
  unsigned trials = 1;
  while (below<Integer>(denominator * trials, random) < numerator) ++trials;
  return trials % 2 == 1;
}

/// P(x) is proportional to exp(−|x| · denominator / numerator). Algorithm 2.
std::int64_t discrete_laplace(Wide numerator, Wide denominator, Random& random) {
  while (true) {
    Wide geometric = below(numerator, random);
    if (!bernoulli_exp(geometric, numerator, random)) continue;
    while (bernoulli_exp<Wide>(1, 1, random)) geometric += numerator;
    const auto magnitude = static_cast<std::int64_t>(geometric / denominator);
    const bool negative = (random() & 1) != 0;
    if (!negative) return magnitude;
    if (magnitude != 0) return -magnitude;
  }
}

/// P(x) is proportional to exp(−x² / 2σ²), with σ² = numerator / denominator. Algorithm 3.
std::int64_t discrete_gaussian(Wide numerator, Wide denominator, Random& random) {
  // Any positive scale gives the exact distribution. One near σ wastes the fewest draws.
  const Wide scale =
      static_cast<Wide>(std::sqrt(static_cast<double>(numerator) / static_cast<double>(denominator))) + 1;
  const Huge unit = Huge(denominator) * scale;
  const Huge divisor = 2 * Huge(numerator) * unit * scale;
  while (true) {
    const std::int64_t candidate = discrete_laplace(scale, 1, random);
    const Huge position = unit * std::abs(candidate);
    const Huge gap = position > numerator ? position - numerator : numerator - position;
    if (bernoulli_exp<Huge>(gap * gap, divisor, random)) return candidate;
  }
}

}  // namespace

void check(const Cost& cost) {
  if (const auto* epsilon = std::get_if<Epsilon>(&cost)) {
    if (*epsilon < kLeastEpsilon || epsilon->value() > kMostEpsilon) {
      fail("a query's epsilon is {}: it must be from {} to {}", epsilon->value(), kLeastEpsilon.value(), kMostEpsilon);
    }
  } else if (const Rho rho = std::get<Rho>(cost); rho < kLeastRho || rho.value() > kMostEpsilon) {
    fail("a query's rho is {}: it must be from {} to {}", rho.value(), kLeastRho.value(), kMostEpsilon);
  }
}

Noise::Noise(Sensitivity sensitivity, const Cost& cost) : mechanism_(mechanism_of(cost)) {
  check(cost);
  if (sensitivity.steps < 1 || sensitivity.steps > kMostSteps) {
    fail("a sensitivity of {} steps is outside 1 to {}", sensitivity.steps, kMostSteps);
  }
  const auto steps = static_cast<Wide>(sensitivity.steps);
  if (mechanism_ == Mechanism::laplace) {  // scale = Δ₁ / ε
    numerator_ = steps * Epsilon::kUnitsInOne;
    denominator_ = static_cast<Wide>(std::get<Epsilon>(cost).units);
  } else {  // σ² = Δ₂² / 2ρ
    numerator_ = steps * steps * Rho::kUnitsInOne;
    denominator_ = 2 * static_cast<Wide>(std::get<Rho>(cost).units);
  }
}

std::int64_t Noise::draw(Random& random) const {
  return (mechanism_ == Mechanism::laplace ? discrete_laplace : discrete_gaussian)(numerator_, denominator_, random);
}

double Noise::variance() const {
  if (mechanism_ == Mechanism::gaussian) return ratio();
  return 0.5 / std::pow(std::sinh(0.5 / ratio()), 2);
}

std::int64_t Noise::top_up(const Noise& drawn, Random& random) const {
  // With q = exp(−1 / scale), the chance of adding nothing is q₁(1 − q₂)² / (q₂(1 − q₁)²): the ratio of the variances.
  return random.unit() < drawn.variance() / variance() ? 0 : draw(random);
}

}  // namespace hanse
