// The federation's features, learned from one bank's exact rows.
#pragma once

#include "participant/local/design.hpp"

namespace hanse {

/// Each number on a scale that softens its tails and, where the frauds are enough to show it, its weight of evidence.
/// Categories get the plain basis's indicators. `single` keeps one feature of each number.
Basis curved_basis(const Examples& examples, const Schema& schema, bool single, std::uint64_t key);

}  // namespace hanse
