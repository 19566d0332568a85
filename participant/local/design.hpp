// The columns of a linear model, and weighted sums over them.
#pragma once

#include <functional>
#include <string>

#include "common/simd/products.hpp"
#include "participant/local/examples.hpp"

namespace hanse {

/// A plain feature is (value − centre) / scale, where a level's value is one or zero.
struct Term {
  std::string name;
  double centre = 0;
  double scale = 1;
  double ridge = 1;
};

struct Basis {
  std::vector<Feature> features;
  std::vector<Term> terms;

  std::size_t width() const { return features.size() + 1; }
};

/// An indicator for each of the commonest levels that varies.
Basis indicators(const Rows& rows, std::span<const Input> inputs);
/// Each number that varies, standardised and with its mean where it is missing, and then the indicators.
Basis plain_basis(const Rows& rows, std::span<const Input> inputs);

inline constexpr std::size_t kDesignRows = 256;
using RowValues = std::array<float, kDesignRows>;

/// Gets the vectors, each a one and then the features, of at most kDesignRows rows from `first`.
using AddBlock = std::function<void(const simd::Vectors& vectors, std::size_t first, std::span<double> sums)>;

/// Adds up `size` sums over all rows, on all cores and in an order that depends on the number of rows alone.
std::vector<double> sum_over(const Rows& rows, std::span<const Feature> features, std::size_t size,
                             const AddBlock& add_block);

inline std::size_t triangle(std::size_t width) { return width * (width + 1) / 2; }

/// The upper triangle of Σ weight · xxᵀ over the genuine rows and then over the frauds.
std::vector<double> class_products(const Examples& examples, std::span<const Feature> features);

}  // namespace hanse
