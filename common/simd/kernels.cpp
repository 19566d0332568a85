#include "common/simd/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/simd/kernels.cpp"
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): it compiles this file once for each target.

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace hanse::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> kF;
constexpr hn::RebindToSigned<decltype(kF)> kI;
constexpr hn::RebindToUnsigned<decltype(kF)> kU;
constexpr std::size_t kLanes = hn::MaxLanes(kF);
using Floats = hn::Vec<decltype(kF)>;
using Ints = hn::Vec<decltype(kI)>;
using Table = std::array<float, 16>;

// A last, short vector is padded with zeros and goes through the same instructions as the others.
template <class D>
HWY_INLINE hn::Vec<D> load(D tag, const hn::TFromD<D>* from, std::size_t left) {
  if (HWY_LIKELY(left >= kLanes)) return hn::LoadU(tag, from);
  std::array<hn::TFromD<D>, kLanes> padded{};
  std::copy_n(from, left, padded.begin());
  return hn::LoadU(tag, padded.data());
}

template <class D>
HWY_INLINE void store(hn::Vec<D> values, D tag, hn::TFromD<D>* to, std::size_t left) {
  if (HWY_LIKELY(left >= kLanes)) return hn::StoreU(values, tag, to);
  std::array<hn::TFromD<D>, kLanes> padded{};
  hn::StoreU(values, tag, padded.data());
  std::copy_n(padded.begin(), left, to);
}

/// Sixteen floats, in registers where they fit.
class Lookup {
 public:
  HWY_INLINE explicit Lookup(const float* table)
      : table_(table), low_(hn::LoadU(kF, table)), high_(hn::LoadU(kF, table + 16 - kLanes)) {}

  HWY_INLINE Floats operator[](Ints index) const {
    if constexpr (kLanes == 16) {
      return hn::TableLookupLanes(low_, hn::IndicesFromVec(kF, index));
    } else if constexpr (kLanes == 8) {
      const auto within = hn::IndicesFromVec(kF, hn::And(index, hn::Set(kI, 7)));
      return hn::IfThenElse(hn::RebindMask(kF, hn::Gt(index, hn::Set(kI, 7))), hn::TableLookupLanes(high_, within),
                            hn::TableLookupLanes(low_, within));
    } else {
      return hn::GatherIndex(kF, table_, index);
    }
  }

 private:
  const float* table_;
  Floats low_;
  Floats high_;
};

HWY_INLINE Ints pass_knot(Floats x, Ints knot, const Lookup& ahead, int stride) {
  return hn::IfThenElse(hn::RebindMask(kI, hn::Ge(x, ahead[knot])), hn::Add(knot, hn::Set(kI, stride)), knot);
}

// A binary search is one long chain of dependent instructions, so several vectors go through each step together.
template <std::size_t Vectors>
HWY_INLINE void add_curve_to(const Curve& curve, const float* knots, const float* values, const float* slopes,
                             std::span<const float> numbers, float* sums) {
  const Lookup knot_at(knots);
  const std::array ahead{Lookup(knots + 1), Lookup(knots + 2), Lookup(knots + 4)};
  const Lookup value_at(values);
  const Lookup slope_at(slopes);
  const Floats low = hn::Set(kF, curve.knots.front());
  const Floats high = hn::Set(kF, curve.knots.back());
  const Floats middle = hn::Set(kF, knots[8]);
  const Floats missing = hn::Set(kF, curve.missing);
  for (std::size_t i = 0, size = numbers.size(); i < size; i += Vectors * kLanes) {
    const std::size_t left = Vectors > 1 ? kLanes : size - i;
    std::array<Floats, Vectors> raw;
    std::array<Ints, Vectors> knot;
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v) {
      raw[v] = load(kF, numbers.data() + i + v * kLanes, left);
      knot[v] = hn::IfThenElseZero(hn::RebindMask(kI, hn::Ge(raw[v], middle)), hn::Set(kI, 8));
    }
#pragma GCC unroll 3
    for (int level = 2; level >= 0; --level) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v) knot[v] = pass_knot(raw[v], knot[v], ahead[level], 1 << level);
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v) {
      const Floats along = hn::Sub(hn::Min(hn::Max(raw[v], low), high), knot_at[knot[v]]);
      const Floats value =
          hn::IfThenElse(hn::IsNaN(raw[v]), missing, hn::MulAdd(along, slope_at[knot[v]], value_at[knot[v]]));
      store(hn::Add(load(kF, sums + i + v * kLanes, left), value), kF, sums + i + v * kLanes, left);
    }
  }
}

void AddCurve(const Curve& curve, std::span<const float> numbers, float* sums) {
  std::array<float, 24> knots{};
  knots.fill(NAN);  // Which no number passes.
  Table values{};
  Table slopes{};
  std::ranges::copy(curve.knots, knots.begin());
  std::ranges::copy(curve.values, values.begin());
  for (std::size_t k = 0; k + 1 < curve.knots.size(); ++k) {
    slopes[k] = (values[k + 1] - values[k]) / (knots[k + 1] - knots[k]);
  }
  const std::size_t bulk = numbers.size() - numbers.size() % (4 * kLanes);
  add_curve_to<4>(curve, knots.data(), values.data(), slopes.data(), numbers.first(bulk), sums);
  add_curve_to<1>(curve, knots.data(), values.data(), slopes.data(), numbers.subspan(bulk), sums + bulk);
}

void AddLookup(std::span<const float> values, std::span<const float> levels, float* sums) {
  Table few{};
  std::copy_n(values.begin(), std::min(values.size(), few.size()), few.begin());
  const Lookup value_at(few.data());
  const Ints last = hn::Set(kI, static_cast<int>(values.size()) - 1);
  for (std::size_t i = 0, size = levels.size(); i < size; i += kLanes) {
    const Ints level = hn::Min(hn::Max(hn::ConvertTo(kI, load(kF, levels.data() + i, size - i)), hn::Zero(kI)), last);
    const Floats value = values.size() <= few.size() ? value_at[level] : hn::GatherIndex(kF, values.data(), level);
    store(hn::Add(load(kF, sums + i, size - i), value), kF, sums + i, size - i);
  }
}

void Sigmoid(std::span<const float> log_odds, float* probabilities) {
  const Floats one = hn::Set(kF, 1);
  const Floats most = hn::Set(kF, 80);
  for (std::size_t i = 0, size = log_odds.size(); i < size; i += kLanes) {
    const Floats x = hn::Min(hn::Max(load(kF, log_odds.data() + i, size - i), hn::Neg(most)), most);
    store(hn::Div(one, hn::Add(one, hn::Exp(kF, hn::Neg(x)))), kF, probabilities + i, size - i);
  }
}

void FindCells(std::span<const float> edges, std::span<const float> numbers, std::int32_t* cells) {
  const Ints missing = hn::Set(kI, static_cast<int>(edges.size()) + 1);
  const Ints one = hn::Set(kI, 1);
  for (std::size_t i = 0, size = numbers.size(); i < size; i += kLanes) {
    const Floats x = load(kF, numbers.data() + i, size - i);
    Ints cell = hn::Zero(kI);
#pragma GCC unroll 4
    for (const float edge : edges) {
      cell = hn::Add(cell, hn::IfThenElseZero(hn::RebindMask(kI, hn::Ge(x, hn::Set(kF, edge))), one));
    }
    store(hn::IfThenElse(hn::RebindMask(kI, hn::IsNaN(x)), missing, cell), kI, cells + i, size - i);
  }
}

// Tokens are already uniform and secret. The mixing only makes one query's coins unlike another's.
HWY_INLINE Floats coins_of(hn::Vec<decltype(kU)> token, std::uint64_t key) {
  auto bits = hn::Mul(hn::Xor(token, hn::Set(kU, static_cast<std::uint32_t>(key))), hn::Set(kU, 0x9E3779B1U));
  bits = hn::Add(hn::Xor(bits, hn::ShiftRight<15>(bits)), hn::Set(kU, static_cast<std::uint32_t>(key >> 32)));
  bits = hn::Mul(bits, hn::Set(kU, 0x85EBCA6BU));
  return hn::MulAdd(hn::ConvertTo(kF, hn::BitCast(kI, hn::ShiftRight<9>(bits))), hn::Set(kF, 0x1p-23F),
                    hn::Set(kF, 0x1p-24F));
}

// Read as a float's bits, x interpolates 2^x between whole powers, and a chord lies above a convex curve.
HWY_INLINE Floats above_exp(Floats x) {
  const Floats clamped = hn::Min(hn::Max(x, hn::Set(kF, -60)), hn::Zero(kF));
  const Floats bits =
      hn::MulAdd(clamped, hn::Set(kF, std::numbers::log2e_v<float> * 0x1p23F), hn::Set(kF, 127.001F * 0x1p23F));
  return hn::BitCast(kF, hn::ConvertTo(kI, bits));
}

std::size_t TossCoins(const Toss& request, std::uint32_t* rows, float* coins) {
  const Toss toss = request;  // A copy cannot alias the outputs.
  constexpr hn::Rebind<std::int8_t, decltype(kF)> kLabels;
  std::size_t kept = 0;
  auto row = hn::Iota(kU, 0);
  for (std::size_t i = 0, size = toss.tokens.size(); i < size; i += kLanes) {
    const Ints label = hn::PromoteTo(kI, load(kLabels, toss.labels + i, size - i));
    const auto fraud = hn::RebindMask(kF, hn::Gt(label, hn::Zero(kI)));
    const auto genuine = hn::RebindMask(kF, hn::Eq(label, hn::Zero(kI)));
    Floats rate =
        hn::IfThenElse(fraud, hn::Set(kF, toss.rates[1]), hn::IfThenElseZero(genuine, hn::Set(kF, toss.rates[0])));
    if (toss.log_odds != nullptr) {
      const Floats log_odds = load(kF, toss.log_odds + i, size - i);
      const Floats bound = above_exp(hn::IfThenElse(fraud, hn::Neg(log_odds), log_odds));
      rate = hn::Mul(rate, hn::Min(hn::Mul(bound, hn::Set(kF, toss.gain)), hn::Set(kF, 1)));
    }
    const Floats coin = coins_of(load(kU, toss.tokens.data() + i, size - i), toss.key);
    auto keep = hn::Lt(coin, rate);
    if (HWY_UNLIKELY(size - i < kLanes)) keep = hn::And(keep, hn::FirstN(kF, size - i));
    hn::StoreU(hn::Compress(coin, keep), kF, coins + kept);
    hn::StoreU(hn::Compress(row, hn::RebindMask(kU, keep)), kU, rows + kept);
    kept += hn::CountTrue(kF, keep);
    row = hn::Add(row, hn::Set(kU, kLanes));
  }
  return kept;
}

// Each sum waits for its last term, so several rows of the matrix go together. Returns the first row not done.
template <std::size_t kRows>
HWY_INLINE std::size_t transform_rows(std::span<const float> matrix, std::span<const float> lanes, std::size_t row,
                                      float* out, std::size_t stride, std::size_t left) {
  const std::size_t width = lanes.size() / kLanes;
  for (; (row + kRows) * width <= matrix.size(); row += kRows) {
    Floats sums[kRows];
#pragma GCC unroll 8
    for (Floats& sum : sums) sum = hn::Zero(kF);
    for (std::size_t j = 0; j < width; ++j) {
      const Floats x = hn::LoadU(kF, lanes.data() + j * kLanes);
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kRows; ++k)
        sums[k] = hn::MulAdd(hn::Set(kF, matrix[(row + k) * width + j]), x, sums[k]);
    }
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kRows; ++k) store(sums[k], kF, out + (row + k) * stride, left);
  }
  return row;
}

void Transform(std::span<const float> matrix, const Vectors& vectors, float* out) {
  const std::size_t width = vectors.width;
  const std::size_t count = vectors.count;
  std::vector<float> lanes(width * kLanes);
  for (std::size_t i = 0; i < count; i += kLanes) {
    for (std::size_t j = 0; j < width; ++j) {
      hn::StoreU(load(kF, vectors.values + j * count + i, count - i), kF, lanes.data() + j * kLanes);
    }
    const std::size_t done = transform_rows<8>(matrix, lanes, 0, out + i, count, count - i);
    transform_rows<1>(matrix, lanes, done, out + i, count, count - i);
  }
}

void Norms(const Vectors& vectors, float* l1, float* l2_squared) {
  for (std::size_t i = 0, count = vectors.count; i < count; i += kLanes) {
    Floats sum = hn::Zero(kF);
    Floats squares = hn::Set(kF, 1e-30F);  // More than all the squares that can underflow to zero.
    for (std::size_t j = 0; j < vectors.width; ++j) {
      const Floats x = load(kF, vectors.values + j * count + i, count - i);
      sum = hn::Add(sum, hn::Abs(x));
      squares = hn::MulAdd(x, x, squares);
    }
    store(sum, kF, l1 + i, count - i);
    store(squares, kF, l2_squared + i, count - i);
  }
}

void Multiply(std::span<const float> a, const float* b, float* out) {
  for (std::size_t i = 0, size = a.size(); i < size; i += kLanes) {
    store(hn::Mul(load(kF, a.data() + i, size - i), load(kF, b + i, size - i)), kF, out + i, size - i);
  }
}

// 256 terms of at most 2^22 fit in 32 bits.
template <class D, class Term>
HWY_INLINE void add_terms(D tag, const Vectors& vectors, const float* factors, double* sums, Term term) {
  constexpr std::size_t kBlock = 256;
  for (std::size_t j = 0, count = vectors.count; j < vectors.width; ++j) {
    const float* values = vectors.values + j * count;
    for (std::size_t first = 0; first < count; first += kBlock) {
      auto sum = hn::Zero(tag);
      for (std::size_t i = first; i < std::min(count, first + kBlock); i += kLanes) {
        sum = hn::Add(sum, term(hn::Mul(load(kF, values + i, count - i), load(kF, factors + i, count - i))));
      }
      sums[j] += hn::GetLane(hn::SumOfLanes(tag, sum));
    }
  }
}

struct Whole {
  HWY_INLINE Floats operator()(Floats term) const { return term; }
};

struct Truncated {
  HWY_INLINE Ints operator()(Floats term) const {
    return hn::ConvertTo(kI, hn::IfThenElseZero(hn::Le(hn::Abs(term), hn::Set(kF, kMostTerm)), term));
  }
};

void AddWeighted(const Vectors& vectors, const float* factors, double* sums) {
  add_terms(kF, vectors, factors, sums, Whole{});
}

void AddTruncated(const Vectors& vectors, const float* factors, double* sums) {
  add_terms(kI, vectors, factors, sums, Truncated{});
}

}  // namespace hanse::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hanse::simd {

HWY_EXPORT(AddCurve);
HWY_EXPORT(AddLookup);
HWY_EXPORT(Sigmoid);
HWY_EXPORT(FindCells);
HWY_EXPORT(TossCoins);
HWY_EXPORT(Transform);
HWY_EXPORT(Norms);
HWY_EXPORT(Multiply);
HWY_EXPORT(AddWeighted);
HWY_EXPORT(AddTruncated);

void add_curve(const Curve& curve, std::span<const float> numbers, float* sums) {
  HWY_DYNAMIC_DISPATCH(AddCurve)(curve, numbers, sums);
}
void add_lookup(std::span<const float> values, std::span<const float> levels, float* sums) {
  HWY_DYNAMIC_DISPATCH(AddLookup)(values, levels, sums);
}
void sigmoid(std::span<const float> log_odds, float* probabilities) {
  HWY_DYNAMIC_DISPATCH(Sigmoid)(log_odds, probabilities);
}
void find_cells(std::span<const float> edges, std::span<const float> numbers, std::int32_t* cells) {
  HWY_DYNAMIC_DISPATCH(FindCells)(edges, numbers, cells);
}
std::size_t toss(const Toss& toss, std::uint32_t* rows, float* coins) {
  return HWY_DYNAMIC_DISPATCH(TossCoins)(toss, rows, coins);
}
void transform(std::span<const float> matrix, const Vectors& vectors, float* out) {
  HWY_DYNAMIC_DISPATCH(Transform)(matrix, vectors, out);
}
void norms(const Vectors& vectors, float* l1, float* l2_squared) {
  HWY_DYNAMIC_DISPATCH(Norms)(vectors, l1, l2_squared);
}
void multiply(std::span<const float> a, const float* b, float* out) { HWY_DYNAMIC_DISPATCH(Multiply)(a, b, out); }
void add_weighted(const Vectors& vectors, const float* factors, double* sums) {
  HWY_DYNAMIC_DISPATCH(AddWeighted)(vectors, factors, sums);
}
void add_truncated(const Vectors& vectors, const float* factors, double* sums) {
  HWY_DYNAMIC_DISPATCH(AddTruncated)(vectors, factors, sums);
}

}  // namespace hanse::simd
#endif
