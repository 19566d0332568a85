#include "common/metrics/metrics.hpp"

#include <fmt/format.h>

namespace hanse {

std::string_view title_of(Metric metric) {
  static constexpr std::array kTitles{"Average precision",
                                      "ROC AUC",
                                      "Brier score",
                                      "Frauds caught in alerts",
                                      "Alerts that are frauds",
                                      "Fraud value caught in alerts",
                                      "Recall",
                                      "Precision",
                                      "F1",
                                      "G-mean",
                                      "Accuracy",
                                      "Accuracy of flagging nothing",
                                      "Frauds flagged",
                                      "Genuine rows flagged",
                                      "Frauds missed",
                                      "Genuine rows passed",
                                      "Rows",
                                      "Frauds"};
  static_assert(kTitles.size() == kMetrics.size());
  return kTitles.at(std::to_underlying(metric));
}

std::string display(Metric metric, double value) {
  if (std::isnan(value)) return "–";
  if (is_count(metric)) return fmt::to_string(fmt::group_digits(std::llround(value)));
  switch (metric) {
    case Metric::brier:
      return fmt::format("{:.5f}", value);
    case Metric::accuracy:
    case Metric::accuracy_flagging_nothing:
      return fmt::format("{:.3f}%", 100 * value);
    case Metric::alert_recall:
    case Metric::alert_precision:
    case Metric::alert_value:
      return fmt::format("{:.1f}%", 100 * value);
    default:
      return fmt::format("{:.3f}", value);
  }
}

}  // namespace hanse
