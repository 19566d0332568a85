// Metrics as JSON: an object by metric name, with null where one is undefined.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "common/metrics/metrics.hpp"

namespace hanse {

void to_json(nlohmann::ordered_json& json, const Metrics& metrics);
/// {"metrics": …}, and {"low": …, "high": …} where there are intervals.
void to_json(nlohmann::ordered_json& json, const Measurement& estimate);

}  // namespace hanse
