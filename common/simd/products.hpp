// Weighted sums of products of coordinates, in vector instructions.
#pragma once

#include "common/simd/kernels.hpp"

namespace hanse::simd {

/// Adds the upper triangle of Σ weight · xxᵀ to `sums`, row by row. One call sums in single precision.
void add_products(const Vectors& vectors, const float* weights, double* sums);

}  // namespace hanse::simd
