// What each simulated bank gains by joining: its own best model against the shared one, refined at home.
#pragma once

#include "app/loopback.hpp"
#include "coordinator/report/results.hpp"
#include "participant/test_rows.hpp"

namespace hanse {

/// `own` holds each bank's model from the federation's learner without noise. The shared model is the typical run at
/// the budget that the report features.
Joining measure_joining(const Method& method, std::span<const NamedSilo> banks, std::span<const Model> own,
                        const TestRows& test_rows, std::uint64_t seed);

}  // namespace hanse
