#include "participant/blur.hpp"

#include <algorithm>
#include <cmath>

namespace hanse {

Delay blur_for(std::span<const Query> batch, std::size_t bytes) try {
  constexpr double kSecondsPerByte = 5e-9;  // Above what one row costs for each byte of a query or of its answer.
  constexpr double kMostSeconds = 86400;
  double epsilon = 0;
  for (const Query& query : batch) {
    bytes += 4 * shape_of(query).size;
    epsilon += std::sqrt(2 * std::max(to_rho(query.cost), kLeastRho).value());
  }
  return Delay(batch.empty() ? 0 : std::min(kSecondsPerByte * static_cast<double>(bytes) / epsilon, kMostSeconds));
} catch (const Error&) {
  return {};  // The gate refuses such a cost before it reads a row.
}

Delay wait_for_tick(Delay elapsed, Delay delay, Delay tick) {
  return (std::floor((elapsed + delay) / tick) + 1) * tick - elapsed;
}

}  // namespace hanse
