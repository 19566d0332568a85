// Remembers roughly what a fold's rows scored in the last batch, since each level of a tree asks about the same model.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "common/base/digest.hpp"

namespace hanse {

/// It saves time only: rough scores rule out rows that subsampling would drop, and the others are scored exactly.
class ScoreMemo {
 public:
  static constexpr std::int8_t kUnknown = -128;
  static constexpr float kStep = 0.25F;  // Of log-odds.
  static constexpr std::size_t kMostScorers = 32;
  using Scores = std::map<Bytes, std::vector<std::int8_t>>;  // By the scorer's hash: each row's log-odds in steps.

  /// Whoever takes the scores has them alone, until they are put back.
  Scores exchange(Scores scores) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(scores_, std::move(scores));
  }

 private:
  std::mutex mutex_;
  Scores scores_;
};

}  // namespace hanse
