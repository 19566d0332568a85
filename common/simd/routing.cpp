#include "common/simd/routing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/simd/routing.cpp"
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): it compiles this file once for each target.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hanse::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Several vectors of rows stay in registers, so each fork is read once for them all. Returns the first row not done.
template <std::size_t kVectors, class D>
HWY_INLINE std::size_t route(D tag, std::span<const Fork> forks, const float* values, std::span<float> sums,
                             std::size_t first) {
  constexpr hn::RebindToSigned<D> kInts;
  constexpr std::size_t kLanes = hn::MaxLanes(D());
  for (; first + kVectors * kLanes <= sums.size(); first += kVectors * kLanes) {
    hn::Vec<decltype(kInts)> places[kVectors];
#pragma GCC unroll 8
    for (auto& place : places) place = hn::Zero(kInts);
    for (const Fork& fork : forks) {
      // A comparison with NaN is false, so the test is turned round where missing values go right.
      const auto cut = hn::Set(tag, fork.cut);
      const auto from = hn::Set(kInts, fork.from);
      const auto left = hn::Set(kInts, fork.left);
      const auto right = hn::Set(kInts, fork.left + 1);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < kVectors; ++v) {
        const auto x = hn::LoadU(tag, fork.numbers + first + v * kLanes);
        const auto child = fork.missing_right ? hn::IfThenElse(hn::RebindMask(kInts, hn::Lt(x, cut)), left, right)
                                              : hn::IfThenElse(hn::RebindMask(kInts, hn::Ge(x, cut)), right, left);
        places[v] = hn::IfThenElse(hn::Eq(places[v], from), child, places[v]);
      }
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) {
      float* sum = sums.data() + first + v * kLanes;
      hn::StoreU(hn::Add(hn::LoadU(tag, sum), hn::GatherIndex(tag, values, places[v])), tag, sum);
    }
  }
  return first;
}

void AddLeaves(std::span<const Fork> forks, const float* values, std::span<float> sums) {
  constexpr hn::CappedTag<float, 16> kMany;
  const std::size_t done = route<1>(kMany, forks, values, sums, route<8>(kMany, forks, values, sums, 0));
  route<1>(hn::CappedTag<float, 1>(), forks, values, sums, done);
}

void ToSteps(std::span<const float> numbers, float step, std::int8_t* steps) {
  const auto convert = [&](auto tag, std::size_t i) HWY_ATTR {
    const hn::Rebind<std::int8_t, decltype(tag)> bytes;
    for (; i + hn::Lanes(tag) <= numbers.size(); i += hn::Lanes(tag)) {
      const auto scaled = hn::Mul(hn::LoadU(tag, numbers.data() + i), hn::Set(tag, 1 / step));
      const auto bounded = hn::Min(hn::Max(scaled, hn::Set(tag, -127)), hn::Set(tag, 127));
      hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(bounded)), bytes, steps + i);
    }
    return i;
  };
  convert(hn::CappedTag<float, 1>(), convert(hn::CappedTag<float, 16>(), 0));
}

void FromSteps(const std::int8_t* steps, float step, std::span<float> numbers) {
  const auto convert = [&](auto tag, std::size_t i) HWY_ATTR {
    const hn::Rebind<std::int8_t, decltype(tag)> bytes;
    for (; i + hn::Lanes(tag) <= numbers.size(); i += hn::Lanes(tag)) {
      const auto whole = hn::PromoteTo(hn::RebindToSigned<decltype(tag)>(), hn::LoadU(bytes, steps + i));
      hn::StoreU(hn::Mul(hn::ConvertTo(tag, whole), hn::Set(tag, step)), tag, numbers.data() + i);
    }
    return i;
  };
  convert(hn::CappedTag<float, 1>(), convert(hn::CappedTag<float, 16>(), 0));
}

}  // namespace hanse::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hanse::simd {

HWY_EXPORT(AddLeaves);
HWY_EXPORT(ToSteps);
HWY_EXPORT(FromSteps);

void to_steps(std::span<const float> numbers, float step, std::int8_t* steps) {
  HWY_DYNAMIC_DISPATCH(ToSteps)(numbers, step, steps);
}

void from_steps(const std::int8_t* steps, float step, std::span<float> numbers) {
  HWY_DYNAMIC_DISPATCH(FromSteps)(steps, step, numbers);
}

void add_leaves(std::span<const Fork> forks, const float* values, std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(AddLeaves)(forks, values, sums);
}

}  // namespace hanse::simd
#endif
