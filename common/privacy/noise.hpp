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

class Noise {
 public:
  /// Refuses a sensitivity below one step and a cost outside the limits of budget.hpp.
  Noise(Sensitivity sensitivity, const Cost& cost);

  std::int64_t draw(Random& random) const;
  double variance() const;

 private:
  Mechanism mechanism_;
  __uint128_t numerator_;  // Of the Laplace scale, or of the Gaussian variance.
  __uint128_t denominator_;
};

}  // namespace hanse
