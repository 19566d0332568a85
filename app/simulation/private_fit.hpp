// One private model from all of a table's rows, played as several banks, with no test rows, baselines or report.
#pragma once

#include "app/simulation/simulation.hpp"

namespace hanse {

/// The plan must ask for one run. The banks' ledgers go to `simulation.out`.
Model fit_privately(const Simulation& simulation, const Observer& observer = {});

}  // namespace hanse
