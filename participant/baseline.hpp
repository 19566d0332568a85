// The federation's learner without noise or clipping, on rows held in one place.
#pragma once

#include <cstdint>
#include <span>

#include "common/learn/plan.hpp"
#include "common/model/model.hpp"
#include "participant/data/silo.hpp"

namespace hanse {

/// One silo gives a bank's model alone, and several give the pooled one. A silo without frauds gives a flat model.
Model train_without_noise(std::span<const Silo* const> silos, const Recipe& recipe, std::uint64_t seed);

}  // namespace hanse
