// Solves a LocalFit query at the bank.
#pragma once

#include <vector>

#include "participant/queries/sums.hpp"

namespace hanse {

/// The minimiser, to within the fit's tolerance over its penalty. Where `clipped`, each unit's loss is made
/// Lipschitz with the fit's clip.
std::vector<double> solve_local_fit(const FoldRows& fold, const Question& question, bool clipped);

}  // namespace hanse
