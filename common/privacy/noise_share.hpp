// One bank's part of the noise in a masked sum. docs/secure-aggregation.md has the argument.
#pragma once

#include <span>

#include "common/privacy/noise.hpp"

namespace hanse {

inline constexpr std::uint32_t kMostShares = 1000;

/// Any `shares` independent draws add up to noise that gives the guarantee of `cost`, for up to 2²⁰ values.
class NoiseShare {
 public:
  /// Refuses what Noise does, and shares outside 1 to kMostShares.
  NoiseShare(Sensitivity sensitivity, const Cost& cost, std::uint32_t shares);

  /// Adds an independent draw to each value.
  void add_to(std::span<std::int64_t> values, Random& random) const;
  double variance() const;

 private:
  Mechanism mechanism_;
  std::uint32_t shares_;
  __uint128_t numerator_ = 0;  // Of the whole Laplace noise's scale, or of this share's Gaussian variance.
  __uint128_t denominator_ = 0;
};

}  // namespace hanse
