// A plan's settings in a TOML file.
#pragma once

#include "common/base/settings_file.hpp"
#include "common/learn/plan.hpp"

namespace hanse {

/// Applies those of plan_settings() that the table has, and leaves the rest of the plan as it is.
void read_plan(const Settings& table, Plan& plan);

}  // namespace hanse
