#include "common/simd/products.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/simd/products.cpp"
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): it compiles this file once for each target.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hanse::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t kTile = 8;  // Sums that advance together, so that none waits for its own last addition.

/// Adds Σ weight · xⱼ · xₖ for up to a tile of k from `first`, over the rows from `row` that fill whole vectors.
template <class D>
HWY_INLINE std::size_t add_tile(D tag, const Vectors& vectors, const float* weights, std::size_t j, std::size_t first,
                                std::size_t row, double* sums) {
  constexpr std::size_t kLanes = hn::MaxLanes(D());
  const std::size_t count = std::min(kTile, vectors.width - first);
  const float* own = vectors.coordinate(j).data();
  std::array<const float*, kTile> others;
  hn::Vec<D> totals[kTile];
#pragma GCC unroll 8
  for (std::size_t k = 0; k < kTile; ++k) {
    others[k] = vectors.coordinate(first + std::min(k, count - 1)).data();
    totals[k] = hn::Zero(tag);
  }
  for (; row + kLanes <= vectors.count; row += kLanes) {
    const auto factor = hn::Mul(hn::LoadU(tag, own + row), hn::LoadU(tag, weights + row));
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kTile; ++k) totals[k] = hn::MulAdd(factor, hn::LoadU(tag, others[k] + row), totals[k]);
  }
#pragma GCC unroll 8
  for (std::size_t k = 0; k < kTile; ++k) {
    if (k < count) sums[k] += hn::GetLane(hn::SumOfLanes(tag, totals[k]));
  }
  return row;
}

void AddProducts(const Vectors& vectors, const float* weights, double* sums) {
  for (std::size_t j = 0; j < vectors.width; sums += vectors.width - j++) {
    for (std::size_t first = j; first < vectors.width; first += kTile) {
      const std::size_t row = add_tile(hn::CappedTag<float, 16>(), vectors, weights, j, first, 0, sums + first - j);
      if (row < vectors.count) add_tile(hn::CappedTag<float, 1>(), vectors, weights, j, first, row, sums + first - j);
    }
  }
}

}  // namespace hanse::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hanse::simd {

HWY_EXPORT(AddProducts);

void add_products(const Vectors& vectors, const float* weights, double* sums) {
  HWY_DYNAMIC_DISPATCH(AddProducts)(vectors, weights, sums);
}

}  // namespace hanse::simd
#endif
