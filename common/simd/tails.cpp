#include "common/simd/tails.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/simd/tails.cpp"
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): it compiles this file once for each target.

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace hanse::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Rows go through padded buffers, so that the last ones meet the same instructions as the others.
void AddTails(std::span<const float> log_odds, double* fraud, double* genuine) {
  constexpr hn::CappedTag<double, 8> kD;
  constexpr std::size_t kRows = 64;
  const auto most = hn::Set(kD, kSurestLogOdds);
  std::array<double, kRows> upper{};
  std::array<double, kRows> lower{};
  for (std::size_t first = 0; first < log_odds.size(); first += kRows) {
    const std::size_t count = std::min(kRows, log_odds.size() - first);
    std::copy_n(log_odds.data() + first, count, upper.begin());
    for (std::size_t i = 0; i < count; i += hn::MaxLanes(kD)) {
      const auto odds = hn::Exp(kD, hn::Min(hn::Max(hn::LoadU(kD, &upper[i]), hn::Neg(most)), most));
      const auto rest = hn::Div(hn::Set(kD, 1), hn::Add(hn::Set(kD, 1), odds));
      hn::StoreU(hn::Mul(odds, rest), kD, &upper[i]);
      hn::StoreU(rest, kD, &lower[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      fraud[first + i] += upper[i];
      genuine[first + i] += lower[i];
    }
  }
}

}  // namespace hanse::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hanse::simd {

HWY_EXPORT(AddTails);

void add_tails(std::span<const float> log_odds, double* fraud, double* genuine) {
  HWY_DYNAMIC_DISPATCH(AddTails)(log_odds, fraud, genuine);
}

}  // namespace hanse::simd
#endif
