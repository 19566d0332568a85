// The figures by which a model is judged, on all banks' test rows and on each bank's.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "common/base/names.hpp"

namespace hanse {

enum class Metric : std::uint8_t {
  average_precision,
  roc_auc,
  brier,
  alert_recall,  // Among the highest scores that investigators can review.
  alert_precision,
  alert_value,
  recall,  // At the model's threshold.
  precision,
  f1,
  g_mean,
  accuracy,
  accuracy_flagging_nothing,
  true_positives,  // From here on, counts.
  false_positives,
  false_negatives,
  true_negatives,
  rows,
  frauds,
};
template <>
inline constexpr auto kNames<Metric> = std::array{"average_precision",
                                                  "roc_auc",
                                                  "brier",
                                                  "alert_recall",
                                                  "alert_precision",
                                                  "alert_value",
                                                  "recall",
                                                  "precision",
                                                  "f1",
                                                  "g_mean",
                                                  "accuracy",
                                                  "accuracy_flagging_nothing",
                                                  "true_positives",
                                                  "false_positives",
                                                  "false_negatives",
                                                  "true_negatives",
                                                  "rows",
                                                  "frauds"};

inline constexpr auto kMetrics = [] {
  std::array<Metric, kNames<Metric>.size()> all{};
  for (std::size_t index = 0; index < all.size(); ++index) all.at(index) = static_cast<Metric>(index);
  return all;
}();

inline bool is_count(Metric metric) { return metric >= Metric::true_positives; }

/// What a reader calls it.
std::string_view title_of(Metric metric);
/// As a reader sees it, with a dash where it is undefined.
std::string display(Metric metric, double value);

inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

/// A metric is kUndefined where the rows cannot give it, as recall without a fraud.
class Metrics {
 public:
  Metrics() { values_.fill(kUndefined); }
  double& operator[](Metric metric) { return values_.at(std::to_underlying(metric)); }
  double operator[](Metric metric) const { return values_.at(std::to_underlying(metric)); }

 private:
  std::array<double, kMetrics.size()> values_;
};

struct Intervals {
  Metrics low;
  Metrics high;
};

struct Measurement {
  Metrics metrics;
  std::optional<Intervals> intervals;  // 95%, where the metrics come from noised counts.
};

struct CurvePoint {
  double recall = 0;
  double precision = 0;
  double false_positive_rate = 0;
};

struct Evaluation {
  Measurement pooled;
  std::vector<Measurement> banks;
  std::vector<CurvePoint> curve;  // Of all banks' rows, thinned for plotting.
};

}  // namespace hanse
