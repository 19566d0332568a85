// A bounded function of one input. Scaling, category scores and a model's terms are all features.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/model/rows.hpp"
#include "common/model/schema.hpp"

namespace hanse {

inline constexpr std::size_t kMostKnots = 16;  // One vector register.
inline constexpr float kMostKnot = 1e37F;      // The distance between two knots stays finite.
inline constexpr float kMostValue = 1e6F;

/// Of a number: straight lines between the knots, and flat beyond them. Of a category: one value for each level.
struct Feature {
  std::uint32_t input = 0;
  std::vector<float> knots;  // Ascending. Empty for a category.
  std::vector<float> values;
  float missing = 0;  // The value for a missing number.
};

void check(const Feature& feature, std::span<const Input> inputs);

/// Refuses a value that is not finite or is further from zero than `most`.
void check_range(std::span<const float> values, float most, std::string_view what);
void check_ascending(std::span<const float> values, std::string_view what);

/// Adds the feature's value for each row to `sums`.
void add(const Feature& feature, const Rows& rows, std::span<float> sums);

}  // namespace hanse
