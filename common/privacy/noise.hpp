// Exact integer noise (Canonne, Kamath, Steinke 2020), calibrated from a sensitivity and a cost.
#pragma once

#include <cstdint>

#include "common/privacy/budget.hpp"
#include "common/privacy/random.hpp"

namespace hanse {

/// The most that one privacy unit can move an integer sum: in the L1 norm under Laplace noise, L2 under Gaussian.
struct Sensitivity {
  std::int64_t steps = 0;
};

/// Refuses a cost outside the limits of budget.hpp.
void check(const Cost& cost);

class Noise {
 public:
  /// Refuses a degenerate sensitivity or cost.
  Noise(Sensitivity sensitivity, const Cost& cost);

  std::int64_t draw(Random& random) const;
  double variance() const;

  /// What to add to an answer that has the smaller Laplace noise `drawn`, so that it has this Laplace noise.
  std::int64_t top_up(const Noise& drawn, Random& random) const;

 private:
  double ratio() const { return static_cast<double>(numerator_) / static_cast<double>(denominator_); }

  Mechanism mechanism_;
  __uint128_t numerator_;  // Of the Laplace scale, or of the Gaussian variance.
  __uint128_t denominator_;
};

}  // namespace hanse
