// The federation's learner without noise or clipping, on rows held in one place.
#pragma once

#include <cstdint>
#include <span>

#include "common/learn/inquiry.hpp"
#include "common/learn/plan.hpp"
#include "common/model/model.hpp"
#include "participant/queries/sums.hpp"

namespace hanse {

/// Exact, unclipped sums over silos in this process. Nothing that it returns is private.
class ExactSource : public Source {
 public:
  ExactSource(std::span<const Silo* const> silos, std::uint64_t seed)
      : silos_(silos.begin(), silos.end()), coins_(Random::seeded(std::to_string(seed))) {}

  std::vector<Estimate> ask(std::vector<Query> batch) override;
  std::size_t banks() const override { return silos_.size(); }

 private:
  std::vector<const Silo*> silos_;
  Random coins_;
};

/// One silo gives a bank's model alone, and several give the pooled one. A silo without frauds gives a flat model.
Model train_without_noise(std::span<const Silo* const> silos, const Recipe& recipe, std::uint64_t seed);

}  // namespace hanse
