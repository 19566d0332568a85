// The bounded integer sums behind each query. They are exact, so only the gate may release them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/protocol/query.hpp"
#include "participant/data/silo.hpp"

namespace hanse {

/// One unit moves it by at most shape_of(query).sensitivity.
struct ExactSum {
  std::vector<std::int64_t> values;
};

struct Question {
  const Query* query = nullptr;  // Already passed by check().
  std::uint64_t coin_key = 0;    // Fresh and secret.
};

/// The rows of a silo that other machines hold.
class RemoteRows {
 public:
  virtual ~RemoteRows() = default;
  /// What bounded_sums() would give if the rows were here.
  virtual std::vector<ExactSum> bounded_sums(std::span<const Question> questions) const = 0;
};

/// Passes over the rows once for the whole batch, on all cores.
std::vector<ExactSum> bounded_sums(const Silo& silo, std::span<const Question> questions);

/// The same sums in real units, neither clipped nor rounded, for models that stay where the rows are.
std::vector<std::vector<double>> unbounded_sums(const Silo& silo, std::span<const Question> questions);

}  // namespace hanse
