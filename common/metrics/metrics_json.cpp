#include "common/metrics/metrics_json.hpp"

#include <nlohmann/json.hpp>

namespace hanse {

void to_json(nlohmann::ordered_json& json, const Metrics& metrics) {
  for (const Metric metric : kMetrics) {
    const double value = metrics[metric];
    auto& entry = json[std::string(name_of(metric))];
    if (is_count(metric) && value == std::round(value)) {
      entry = std::llround(value);
    } else if (!std::isnan(value)) {
      entry = value;
    }
  }
}

void to_json(nlohmann::ordered_json& json, const Measurement& estimate) {
  json["metrics"] = estimate.metrics;
  if (!estimate.intervals) return;
  json["low"] = estimate.intervals->low;
  json["high"] = estimate.intervals->high;
}

}  // namespace hanse
