// Improves a shared model on a bank's own exact rows. It spends nothing, and the result must stay at the bank.
#pragma once

#include "common/learn/method.hpp"
#include "common/model/model.hpp"
#include "participant/data/table.hpp"

namespace hanse {

struct Refined {
  Learned learned;
  std::optional<Scorer> alone;  // The bank's own boosted trees, which owe nothing to the start.
};

/// Sets the model to the bank's own fraud rate and adds a linear correction. With `boosted`, it then adds trees and
/// mixes in the bank's own. A bank that lacks a class gets the model back as it is.
Refined refine(const Model& start, const Table& table, ModelKind correction, std::uint64_t seed);

}  // namespace hanse
