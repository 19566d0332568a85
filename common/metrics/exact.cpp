#include "common/metrics/exact.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <numeric>

#include "common/model/scorer.hpp"

namespace hanse {
namespace {

constexpr std::size_t kBlockRows = 2048;

template <class Score>
void sort_distinct(std::vector<Score>& cuts) {
  hwy::Sorter()(cuts.data(), cuts.size(), hwy::SortDescending());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
}

/// Falling cuts divide all scores into tiers: one for each cut and one for each gap. The cuts before `first` are known
/// to be above the score, and those from `end` below it.
template <class Score>
std::size_t tier_among(const std::vector<Score>& cuts, std::size_t first, std::size_t end, Score score) {
  const auto cut = std::lower_bound(cuts.begin() + first, cuts.begin() + end, score, std::greater());
  return 2 * (cut - cuts.begin()) + (cut != cuts.end() && *cut == score ? 1 : 0);
}

/// The cuts that matter are the frauds' scores and the threshold. An even grid over their range finds most rows' tier
/// without a search.
class Tiers {
 public:
  Tiers(std::span<const ScoredRows> banks, float threshold) : cuts_{threshold} {
    std::size_t rows = 0;
    for (const ScoredRows& bank : banks) {
      rows += bank.scores.size();
      for (const Fraud& fraud : bank.frauds) cuts_.push_back(bank.scores[fraud.row]);
    }
    sort_distinct(cuts_);
    // The outermost cuts are left out of the range, since a threshold may lie far from every score.
    const std::size_t margin = cuts_.size() > 3 ? 1 : 0;
    top_ = cuts_[margin];
    last_cell_ = static_cast<double>(std::min(128 * cuts_.size(), rows / 4) + 2);
    const double range = top_ - cuts_[cuts_.size() - 1 - margin];
    cells_per_unit_ = range > 0 ? (last_cell_ - 2) / range : 1;
    cuts_before_.resize(static_cast<std::size_t>(last_cell_) + 2);
    for (const float cut : cuts_) ++cuts_before_[cell_of(cut) + 1];
    std::partial_sum(cuts_before_.begin(), cuts_before_.end(), cuts_before_.begin());
  }

  std::size_t size() const { return 2 * cuts_.size() + 1; }

  std::size_t tier_of(float score) const {
    const std::size_t cell = cell_of(score);
    const std::size_t first = cuts_before_[cell];
    const std::size_t end = cuts_before_[cell + 1];
    return first == end ? 2 * first : tier_among(cuts_, first, end, score);
  }

 private:
  /// Rounding cannot reverse two scores, since each step is monotone.
  std::size_t cell_of(float score) const {
    return static_cast<std::int64_t>(std::min(std::max((top_ - score) * cells_per_unit_ + 1, 0.0), last_cell_));
  }

  std::vector<float> cuts_;  // Falling.
  std::vector<std::uint32_t> cuts_before_;
  double top_;
  double cells_per_unit_;
  double last_cell_;
};

std::vector<Tier> rank(const Tiers& tiers, const ScoredRows& rows) {
  std::vector<std::uint32_t> counts(tiers.size());
  for (const float score : rows.scores) ++counts[tiers.tier_of(score)];
  std::vector<Tier> ranking(tiers.size());
  for (std::size_t tier = 0; tier < counts.size(); ++tier) ranking[tier].rows = counts[tier];
  for (const Fraud& fraud : rows.frauds) ranking[tiers.tier_of(rows.scores[fraud.row])] += {0, 1, fraud.value};
  return ranking;
}

/// The lowest log-odds whose probability reaches the threshold.
float lowest_flagged(double threshold) {
  float passed = std::numeric_limits<float>::lowest();
  float flagged = std::numeric_limits<float>::max();
  if (probability(passed) >= threshold) return passed;
  float middle = 0;
  while (middle != passed && middle != flagged) {
    (probability(middle) >= threshold ? flagged : passed) = middle;
    middle = std::midpoint(passed, flagged);
  }
  return flagged;
}

/// Σ (y − p)² = Σ p² + Σ over the frauds of (1 − 2p), so the pass over all rows reads no label.
double squared_error(const ScoredRows& rows) {
  const auto sum_over = [&](std::span<const float> scores, auto term) {
    std::array<float, kBlockRows> block;
    double sum = 0;
    for (std::size_t first = 0; first < scores.size(); first += kBlockRows) {
      const auto out = std::span(block).first(std::min(kBlockRows, scores.size() - first));
      probabilities(scores.subspan(first, out.size()), out);
      sum += std::transform_reduce(out.begin(), out.end(), 0.0, std::plus(), term);
    }
    return sum;
  };
  std::vector<float> fraud_scores;
  fraud_scores.reserve(rows.frauds.size());
  for (const Fraud& fraud : rows.frauds) fraud_scores.push_back(rows.scores[fraud.row]);
  return std::max(0.0, sum_over(rows.scores, [](double p) { return p * p; }) +
                           sum_over(fraud_scores, [](double p) { return 1 - 2 * p; }));
}

}  // namespace

Evaluation evaluate_log_odds(std::span<const ScoredRows> banks, double threshold, double alert_rate) {
  const float cut = lowest_flagged(threshold);
  const Tiers tiers(banks, cut);
  const auto estimate = [&](std::span<const Tier> ranking, double error) {
    double flagged = 0;
    for (const Tier& tier : ranking.first(tiers.tier_of(cut) + 1)) flagged += tier.rows;
    Metrics metrics = metrics_of(ranking, {.flagged = flagged, .alert_rate = alert_rate});
    metrics[Metric::brier] = error / metrics[Metric::rows];
    return Measurement{metrics};
  };
  Evaluation evaluation;
  std::vector<Tier> pooled(tiers.size());
  double pooled_error = 0;
  for (const ScoredRows& bank : banks) {
    const std::vector<Tier> ranking = rank(tiers, bank);
    const double error = squared_error(bank);
    evaluation.banks.push_back(estimate(ranking, error));
    for (std::size_t tier = 0; tier < pooled.size(); ++tier) pooled[tier] += ranking[tier];
    pooled_error += error;
  }
  evaluation.pooled = estimate(pooled, pooled_error);
  evaluation.curve = curve_of(pooled);
  return evaluation;
}

Metrics evaluate_scores(std::span<const double> scores, std::span<const Fraud> frauds, const Decisions& decisions) {
  std::vector<double> cuts;
  for (const Fraud& fraud : frauds) cuts.push_back(scores[fraud.row]);
  sort_distinct(cuts);
  std::vector<Tier> ranking(2 * cuts.size() + 1);
  double error = 0;
  for (const double score : scores) {
    ++ranking[tier_among(cuts, 0, cuts.size(), score)].rows;
    error += score >= 0 && score <= 1 ? score * score : kUndefined;
  }
  for (const Fraud& fraud : frauds) {
    ranking[tier_among(cuts, 0, cuts.size(), scores[fraud.row])] += {0, 1, fraud.value};
    error += 1 - 2 * scores[fraud.row];
  }
  Metrics metrics = metrics_of(ranking, decisions);
  metrics[Metric::brier] = error / metrics[Metric::rows];
  return metrics;
}

}  // namespace hanse
