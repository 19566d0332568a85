#include "common/privacy/noise.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <random>
#include <tuple>

#include "common/privacy/noise_share.hpp"

namespace hanse {
namespace {

using Wide = __uint128_t;
// The Gaussian's acceptance test squares a product of 128-bit numbers. Overflow would throw, never wrap.
using Huge = boost::multiprecision::checked_uint512_t;

constexpr std::int64_t kMostSteps = std::int64_t{1} << 32;

// A sum of h discrete Gaussians is not quite one, and costs τd more in ρ over d values, where
// τ = 10 Σ exp(−2π²σ²k / (k + 1)) for 0 < k < h (Kairouz, Liu, Steinke 2021, Theorem 1). With σ² at least this,
// h ≤ 1000 and d ≤ 2²⁰, τd is under 10⁻¹⁵, and the least unit of ρ pays for it.
constexpr Wide kLeastShareVariance = 6;
constexpr Rho kSumSlack{1};

/// Uniform on [0, bound), by rejection.
template <class Integer>
Integer below(const Integer& bound, Random& random) {
  if (bound <= UINT64_MAX) {
    return std::uniform_int_distribution<std::uint64_t>(0, static_cast<std::uint64_t>(bound) - 1)(random);
  }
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

/// P(x) is proportional to exp(−x · denominator / numerator), from zero up. The first part of Algorithm 2.
std::int64_t geometric(Wide numerator, Wide denominator, Random& random) {
  Wide fine = below(numerator, random);
  while (!bernoulli_exp(fine, numerator, random)) fine = below(numerator, random);
  while (bernoulli_exp<Wide>(1, 1, random)) fine += numerator;
  return static_cast<std::int64_t>(fine / denominator);
}

/// Adds to each of up to `shares` / 2 values the difference of two Pólya draws of shape 1 / `shares`.
/// A random permutation of a geometric number of things has independent Poisson numbers of cycles of each length, and
/// the cycle through any one thing has a uniform length. Dealing the cycles at random to `shares` hands divides each
/// mean by `shares`, which makes the hands' totals independent Pólya draws. Each value takes two hands.
void add_polya(std::span<std::int64_t> values, std::int64_t things, std::uint32_t shares, Random& random) {
  while (things > 0) {
    const std::int64_t cycle = std::uniform_int_distribution<std::int64_t>(1, things)(random);
    const std::size_t hand = std::uniform_int_distribution<std::size_t>(0, shares - 1)(random);
    if (hand / 2 < values.size()) values[hand / 2] += hand % 2 == 0 ? cycle : -cycle;
    things -= cycle;
  }
}

/// P(x) is proportional to exp(−|x| · denominator / numerator). Algorithm 2.
std::int64_t discrete_laplace(Wide numerator, Wide denominator, Random& random) {
  while (true) {
    const std::int64_t magnitude = geometric(numerator, denominator, random);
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

/// The Laplace scale Δ₁ / ε, or the Gaussian variance Δ₂² / 2ρ, as a numerator and a denominator.
std::pair<Wide, Wide> calibrate(Sensitivity sensitivity, const Cost& cost) {
  check(cost);
  if (sensitivity.steps < 1 || sensitivity.steps > kMostSteps) {
    fail("a sensitivity of {} steps is outside 1 to {}", sensitivity.steps, kMostSteps);
  }
  const auto steps = static_cast<Wide>(sensitivity.steps);
  if (const auto* epsilon = std::get_if<Epsilon>(&cost)) return {steps * Epsilon::kUnitsInOne, epsilon->units};
  return {steps * steps * Rho::kUnitsInOne, 2 * std::get<Rho>(cost).units};
}

double laplace_variance(double scale) { return 0.5 / std::pow(std::sinh(0.5 / scale), 2); }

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
  std::tie(numerator_, denominator_) = calibrate(sensitivity, cost);
}

std::int64_t Noise::draw(Random& random) const {
  return (mechanism_ == Mechanism::laplace ? discrete_laplace : discrete_gaussian)(numerator_, denominator_, random);
}

double Noise::variance() const { return mechanism_ == Mechanism::gaussian ? ratio() : laplace_variance(ratio()); }

std::int64_t Noise::top_up(const Noise& drawn, Random& random) const {
  // With q = exp(−1 / scale), the chance of adding nothing is q₁(1 − q₂)² / (q₂(1 − q₁)²): the ratio of the variances.
  return random.unit() < drawn.variance() / variance() ? 0 : draw(random);
}

NoiseShare::NoiseShare(Sensitivity sensitivity, const Cost& cost, std::uint32_t shares)
    : mechanism_(mechanism_of(cost)), shares_(shares) {
  if (shares < 1 || shares > kMostShares) fail("noise has 1 to {} shares, not {}", kMostShares, shares);
  std::tie(numerator_, denominator_) = calibrate(sensitivity, cost);
  if (mechanism_ == Mechanism::laplace) return;
  denominator_ = 2 * static_cast<Wide>((std::get<Rho>(cost) - kSumSlack).units) * shares;
  numerator_ = std::max(numerator_, kLeastShareVariance * denominator_);
}

void NoiseShare::add_to(std::span<std::int64_t> values, Random& random) const {
  if (mechanism_ == Mechanism::gaussian || shares_ == 1) {
    const auto draw = mechanism_ == Mechanism::laplace ? discrete_laplace : discrete_gaussian;
    for (std::int64_t& value : values) value += draw(numerator_, denominator_, random);
    return;
  }
  while (!values.empty()) {
    const std::size_t count = std::min<std::size_t>(shares_ / 2, values.size());
    add_polya(values.first(count), geometric(numerator_, denominator_, random), shares_, random);
    values = values.subspan(count);
  }
}

double NoiseShare::variance() const {
  const double ratio = static_cast<double>(numerator_) / static_cast<double>(denominator_);
  return mechanism_ == Mechanism::gaussian ? ratio : laplace_variance(ratio) / shares_;
}

}  // namespace hanse
