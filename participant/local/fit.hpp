// A bank's own model, from its own exact rows. Nothing here is private, and nothing spends budget.
#pragma once

#include "common/base/stopwatch.hpp"
#include "common/learn/method.hpp"
#include "common/model/model.hpp"
#include "participant/local/linear.hpp"

namespace hanse {

inline constexpr std::size_t kMostSampleRows = 100'000'000;

struct FitOptions {
  Recipe recipe;
  std::size_t sample_size = 0;  // Zero for the sampling method's default.
  std::uint64_t seed = 0;
  bool plain = false;  // Reads each number as it is, so that a logistic regression has coefficients.
};

struct Fitted {
  Learned learned;
  std::vector<Coefficient> coefficients;
  Seconds last_fit_seconds;  // Of the fit on all labelled rows, where there is one.
  Seconds sampling_seconds;  // Its part in that.
};

/// Refuses options that contradict each other. It reads no rows.
void check(const FitOptions& options);
/// Refuses rows that lack a class.
void check_classes(const Schema& schema, const Table& table);

/// Validation rows give the threshold. Unless it is a cascade, the model is then fitted again with them.
Fitted fit_alone(const Schema& schema, const Table& table, const FitOptions& options);

}  // namespace hanse
