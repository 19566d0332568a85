#include "common/model/feature.hpp"

#include <algorithm>
#include <cmath>

#include "common/simd/kernels.hpp"

namespace hanse {

void check_range(std::span<const float> values, float most, std::string_view what) {
  for (const float value : values) {
    if (!(std::abs(value) <= most)) fail("{} is {}: it must be between {} and {}", what, value, -most, most);
  }
}

void check_ascending(std::span<const float> values, std::string_view what) {
  check_range(values, kMostKnot, what);
  if (std::ranges::adjacent_find(values, std::greater_equal()) != values.end()) {
    fail("{} is not above the one before it", what);
  }
}

void check(const Feature& feature, std::span<const Input> inputs) {
  if (feature.input >= inputs.size()) fail("a feature reads input {} of {}", feature.input, inputs.size());
  const Input& input = inputs[feature.input];
  const bool fits = input.levels.empty() ? !feature.knots.empty() && feature.knots.size() <= kMostKnots &&
                                               feature.values.size() == feature.knots.size()
                                         : feature.knots.empty() && feature.values.size() == input.levels.size();
  if (!fits) {
    fail("a feature of '{}' has {} knots and {} values: a number needs 1 to {} of each, and a category a value a level",
         input.name, feature.knots.size(), feature.values.size(), kMostKnots);
  }
  check_ascending(feature.knots, "a feature's knot");
  check_range(feature.values, kMostValue, "a feature's value");
  check_range({&feature.missing, 1}, kMostValue, "a feature's value for a missing number");
  for (std::size_t k = 1; k < feature.knots.size(); ++k) {
    if (!std::isfinite((feature.values[k] - feature.values[k - 1]) / (feature.knots[k] - feature.knots[k - 1]))) {
      fail("a feature of '{}' has knots too close together", input.name);
    }
  }
}

void add(const Feature& feature, const Rows& rows, std::span<float> sums) {
  const std::span column(rows.column(feature.input), rows.count);
  if (feature.knots.empty()) {
    simd::add_lookup(feature.values, column, sums.data());
  } else {
    simd::add_curve({feature.knots, feature.values, feature.missing}, column, sums.data());
  }
}

}  // namespace hanse
