// Improves a shared model on a bank's own exact rows. It spends nothing, and the result must stay at the bank.
#pragma once

#include "common/learn/method.hpp"
#include "common/model/model.hpp"
#include "participant/data/table.hpp"

namespace hanse {

/// Sets the model to the bank's own fraud rate, and adds as much of a correction as validation rows bear out.
/// The correction is `boosted` or `logistic`. A bank that lacks a class gets the model back as it is.
Learned refine(const Model& start, const Table& table, ModelKind correction, std::uint64_t seed);

}  // namespace hanse
