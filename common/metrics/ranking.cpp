#include "common/metrics/ranking.hpp"

#include <algorithm>

namespace hanse {
namespace {

constexpr double kCurveStep = 0.01;

double ratio(double part, double whole) { return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : kUndefined; }

Tier total(std::span<const Tier> ranking) {
  Tier all;
  for (const Tier& tier : ranking) all += tier;
  return all;
}

/// The `count` highest rows. A tie across the cut is shared pro rata: the mean of every way to break it.
Tier highest(std::span<const Tier> ranking, double count) {
  Tier taken;
  for (const Tier& tier : ranking) {
    if (taken.rows + tier.rows > count) {
      const double share = (count - taken.rows) / tier.rows;
      return taken += {count - taken.rows, share * tier.frauds, share * tier.value};
    }
    taken += tier;
  }
  return taken;
}

void add_areas(Metrics& metrics, std::span<const Tier> ranking, const Tier& all) {
  const double genuine = all.rows - all.frauds;
  double precisions = 0;
  double pairs_in_order = 0;
  Tier seen;
  for (const Tier& tier : ranking) {
    seen += tier;
    if (tier.frauds <= 0) continue;
    precisions += tier.frauds * seen.frauds / seen.rows;
    pairs_in_order += tier.frauds * (genuine - (seen.rows - seen.frauds) + (tier.rows - tier.frauds) / 2);
  }
  metrics[Metric::average_precision] = ratio(precisions, all.frauds);
  metrics[Metric::roc_auc] = ratio(pairs_in_order, all.frauds * genuine);
}

void add_confusion(Metrics& metrics, const Tier& flagged, const Tier& all) {
  using enum Metric;
  const double genuine = all.rows - all.frauds;
  metrics[true_positives] = flagged.frauds;
  metrics[false_positives] = flagged.rows - flagged.frauds;
  metrics[false_negatives] = all.frauds - flagged.frauds;
  metrics[true_negatives] = genuine - metrics[false_positives];
  metrics[recall] = ratio(flagged.frauds, all.frauds);
  // As in scikit-learn, flagging nothing has a precision of zero.
  metrics[precision] = flagged.rows == 0 && all.rows > 0 ? 0 : ratio(flagged.frauds, flagged.rows);
  metrics[f1] = ratio(2 * flagged.frauds, flagged.rows + all.frauds);
  metrics[g_mean] = std::sqrt(metrics[recall] * ratio(metrics[true_negatives], genuine));
  metrics[accuracy] = ratio(flagged.frauds + metrics[true_negatives], all.rows);
  metrics[accuracy_flagging_nothing] = ratio(genuine, all.rows);
}

}  // namespace

Metrics metrics_of(std::span<const Tier> ranking, const Decisions& decisions) {
  const Tier all = total(ranking);
  const Tier alerts = highest(ranking, std::max(1.0, std::round(decisions.alert_rate * all.rows)));
  Metrics metrics;
  metrics[Metric::rows] = all.rows;
  metrics[Metric::frauds] = all.frauds;
  metrics[Metric::alert_recall] = ratio(alerts.frauds, all.frauds);
  metrics[Metric::alert_precision] = ratio(alerts.frauds, alerts.rows);
  metrics[Metric::alert_value] = ratio(alerts.value, all.value);
  add_areas(metrics, ranking, all);
  add_confusion(metrics, highest(ranking, decisions.flagged), all);
  return metrics;
}

std::vector<CurvePoint> curve_of(std::span<const Tier> ranking) {
  const Tier all = total(ranking);
  const double genuine = all.rows - all.frauds;
  if (all.frauds <= 0 || genuine <= 0) return {};
  std::vector<CurvePoint> curve;
  Tier seen;
  Tier drawn;
  for (const Tier& tier : ranking) {
    seen += tier;
    const double seen_genuine = seen.rows - seen.frauds;
    const bool moved = seen.frauds - drawn.frauds >= kCurveStep * all.frauds ||
                       seen_genuine - (drawn.rows - drawn.frauds) >= kCurveStep * genuine;
    if (tier.rows <= 0 || !(moved || curve.empty() || seen.rows == all.rows)) continue;
    curve.push_back({seen.frauds / all.frauds, seen.frauds / seen.rows, seen_genuine / genuine});
    drawn = seen;
  }
  return curve;
}

}  // namespace hanse
