// Rows in order of falling score, as counts. Exact and noised metrics both follow from it.
#pragma once

#include <span>
#include <vector>

#include "common/metrics/metrics.hpp"

namespace hanse {

/// Rows that tie, or a stretch of genuine rows, whose order no metric depends on.
struct Tier {
  double rows = 0;
  double frauds = 0;
  double value = 0;  // Of the frauds.

  Tier& operator+=(const Tier& more) {
    rows += more.rows;
    frauds += more.frauds;
    value += more.value;
    return *this;
  }
};

struct Decisions {
  double flagged = 0;  // How many of the highest rows pass the threshold.
  double alert_rate = 0;
};

/// Every metric but the Brier score, which needs more than the order.
Metrics metrics_of(std::span<const Tier> ranking, const Decisions& decisions);

/// At most about 200 points of the precision-recall and ROC curves, the last one included.
std::vector<CurvePoint> curve_of(std::span<const Tier> ranking);

}  // namespace hanse
