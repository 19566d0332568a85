// The loops that run over every row, in the widest vector instructions that the processor has.
//
// A row's result never depends on its position or on its neighbours, which the sensitivity arguments rely on.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace hanse::simd {

/// Outputs that are compacted may be written this far past their last value.
inline constexpr std::size_t kSlack = 16;

struct Curve {
  std::span<const float> knots;  // At most 16.
  std::span<const float> values;
  float missing = 0;
};

void add_curve(const Curve& curve, std::span<const float> numbers, float* sums);
void add_lookup(std::span<const float> values, std::span<const float> levels, float* sums);
void sigmoid(std::span<const float> log_odds, float* probabilities);

/// The number of edges at or below each number, and for NaN one more than all the edges.
void find_cells(std::span<const float> edges, std::span<const float> numbers, std::int32_t* cells);

struct Toss {
  std::uint64_t key = 0;
  std::array<float, 2> rates{};  // For genuine rows and for frauds.
  std::span<const std::uint32_t> tokens;
  const std::int8_t* labels = nullptr;
  const float* log_odds = nullptr;  // Optional.
  float gain = 0;
};

/// Lists the labelled rows whose coin, uniform on (0, 1), is under their class's rate. With log-odds, the coin must
/// also be under rate · gain · b, for a cheap bound b on |y − p| from above. Returns how many there are.
std::size_t toss(const Toss& toss, std::uint32_t* rows, float* coins);

/// `count` vectors, stored with each coordinate's values together.
struct Vectors {
  const float* values = nullptr;
  std::size_t width = 0;
  std::size_t count = 0;

  std::span<const float> coordinate(std::size_t index) const { return {values + index * count, count}; }
};

/// Multiplies each vector by a row-major matrix.
void transform(std::span<const float> matrix, const Vectors& vectors, float* out);
void norms(const Vectors& vectors, float* l1, float* l2_squared);
void multiply(std::span<const float> a, const float* b, float* out);

inline constexpr float kMostTerm = 1 << 22;

/// Adds Σ factor · vector to `sums`.
void add_weighted(const Vectors& vectors, const float* factors, double* sums);
/// The same with each term truncated toward zero, so the sums are exact. A term beyond kMostTerm, or NaN, adds nothing.
void add_truncated(const Vectors& vectors, const float* factors, double* sums);

}  // namespace hanse::simd
