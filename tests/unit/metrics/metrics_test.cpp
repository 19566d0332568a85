#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <random>

#include "common/metrics/exact.hpp"
#include "common/metrics/noised.hpp"
#include "common/model/scorer.hpp"

namespace hanse {
namespace {

using enum Metric;

struct Sample {
  std::vector<float> scores;
  std::vector<Fraud> frauds;

  void add(float score, bool fraud, float value = 0) {
    if (fraud) frauds.push_back({static_cast<std::uint32_t>(scores.size()), value});
    scores.push_back(score);
  }
  ScoredRows rows() const { return {scores, frauds}; }
  Evaluation evaluate(double threshold = 0.5, double alert_rate = 0.01) const {
    return evaluate_log_odds(std::array{rows()}, threshold, alert_rate);
  }
  double rows_from(float score) const {
    return std::ranges::count_if(scores, [&](float other) { return other >= score; });
  }
  double frauds_from(float score) const {
    return std::ranges::count_if(frauds, [&](const Fraud& other) { return scores[other.row] >= score; });
  }
};

Sample sample_of(const std::vector<std::pair<float, bool>>& rows) {
  Sample sample;
  for (const auto& [score, fraud] : rows) sample.add(score, fraud);
  return sample;
}

RC_GTEST_PROP(ExactMetrics, FollowTheirDefinitionsWithTiesAndOutliers, ()) {
  const auto score = rc::gen::oneOf(rc::gen::cast<float>(rc::gen::inRange(-3, 4)), rc::gen::arbitrary<float>(),
                                    rc::gen::element(-3e38F, 3e38F, -0.0F, 1e-3F));
  const auto rows =
      rc::gen::container<std::vector<std::pair<float, bool>>>(rc::gen::pair(score, rc::gen::arbitrary<bool>()));
  const auto first = *rows;
  auto both = *rows;
  const std::array banks{sample_of(first), sample_of(both)};
  both.insert(both.end(), first.begin(), first.end());
  const Sample all = sample_of(both);
  const Evaluation evaluation = evaluate_log_odds(std::array{banks[0].rows(), banks[1].rows()}, probability(1), 0.1);

  for (const auto& [sample, estimate] : {std::pair{banks[0], evaluation.banks[0]}, {all, evaluation.pooled}}) {
    const double positives = sample.frauds.size();
    const double negatives = sample.scores.size() - positives;
    if (positives == 0 || negatives == 0) continue;
    double precisions = 0;
    double wins = -positives * positives / 2;  // Takes out the pairs of two frauds.
    for (const Fraud& fraud : sample.frauds) {
      const float own = sample.scores[fraud.row];
      precisions += sample.frauds_from(own) / sample.rows_from(own);
      for (const float other : sample.scores) wins += own == other ? 0.5 : static_cast<double>(own > other);
    }
    RC_ASSERT(std::abs(estimate.metrics[average_precision] - precisions / positives) < 1e-12);
    RC_ASSERT(std::abs(estimate.metrics[roc_auc] - wins / (positives * negatives)) < 1e-12);
    RC_ASSERT(estimate.metrics[true_positives] == sample.frauds_from(1));
    RC_ASSERT(estimate.metrics[false_positives] == sample.rows_from(1) - sample.frauds_from(1));
  }
}

TEST(ExactMetrics, ShareATieAtTheAlertCutProRata) {
  Sample sample;
  sample.add(3, true, 100);
  for (int row = 0; row < 4; ++row) sample.add(2, row == 0, 40);
  for (int row = 0; row < 5; ++row) sample.add(1, row == 0, 60);
  const Metrics metrics = sample.evaluate(0.5, 0.3).pooled.metrics;
  EXPECT_DOUBLE_EQ(metrics[alert_recall], 1.5 / 3);
  EXPECT_DOUBLE_EQ(metrics[alert_precision], 1.5 / 3);
  EXPECT_DOUBLE_EQ(metrics[alert_value], 120.0 / 200);
}

TEST(ExactMetrics, AreUndefinedWithoutFraudsOrRows) {
  const Metrics metrics = sample_of({{-1, false}, {1, false}}).evaluate().pooled.metrics;
  EXPECT_TRUE(std::isnan(metrics[average_precision]));
  EXPECT_TRUE(std::isnan(metrics[recall]));
  EXPECT_EQ(metrics[accuracy], 0.5);
  EXPECT_TRUE(std::isnan(Sample().evaluate().pooled.metrics[brier]));
}

TEST(ExactMetrics, ThinTheCurveAndEndItAtTheLastRow) {
  Sample sample;
  for (int row = 0; row < 20'000; ++row) sample.add(row * 1e-3F, row % 2 == 1);
  const auto curve = sample.evaluate().curve;
  EXPECT_LE(curve.size(), 202U);
  EXPECT_GE(curve.size(), 100U);
  EXPECT_EQ(curve.back().recall, 1);
  EXPECT_EQ(curve.back().precision, 0.5);
  EXPECT_EQ(curve.back().false_positive_rate, 1);
}

/// Normal scores of equal spread in each class, so the log-odds are calibrated and the counts have a formula.
struct Population {
  double genuine;
  double frauds;
  double epsilon;
  double separation = 3;

  double mean(bool fraud) const { return std::log(frauds / genuine) + (fraud ? 0.5 : -0.5) * separation * separation; }
  double share_above(double score, bool fraud) const {
    return std::erfc((score - mean(fraud)) / separation / std::sqrt(2)) / 2;
  }

  Metrics truth() const {
    Metrics metrics;
    metrics[average_precision] = metrics[brier] = 0;
    constexpr double kStep = 0.005;
    for (int step = -5000; step < 4000; ++step) {
      const double score = step * kStep;
      const auto near = [&](bool fraud) {
        return share_above(score - kStep / 2, fraud) - share_above(score + kStep / 2, fraud);
      };
      const double caught = frauds * share_above(score, true);
      metrics[average_precision] += near(true) * caught / (caught + genuine * share_above(score, false));
      metrics[brier] += near(true) * frauds * probability(-score) / (frauds + genuine);
    }
    metrics[roc_auc] = std::erfc(-separation / 2) / 2;
    metrics[recall] = share_above(-1, true);
    metrics[precision] = 1 / (1 + genuine * share_above(-1, false) / (frauds * metrics[recall]));
    return metrics;
  }

  ScoreHistogram draw(std::mt19937_64& bits) const {
    ScoreHistogram histogram{.edges = {-14, -12, -10, -9, -8, -7, -6}, .variance = 2 / (epsilon * epsilon)};
    for (int half = -10; half <= 12; ++half) histogram.edges.push_back(half / 2.0);
    std::exponential_distribution<double> exponential(epsilon);
    for (const bool fraud : {false, true}) {
      double above = 1;
      for (std::size_t cell = 0; cell <= histogram.edges.size(); ++cell) {
        const double next = cell < histogram.edges.size() ? share_above(histogram.edges[cell], fraud) : 0;
        const double mean = (fraud ? frauds : genuine) * (above - next);
        const int count = mean > 0 ? std::poisson_distribution<>(mean)(bits) : 0;
        const double up = exponential(bits);
        (fraud ? histogram.fraud : histogram.genuine).push_back(count + up - exponential(bits));
        above = next;
      }
    }
    return histogram;
  }
};

class NoisedMetrics : public ::testing::TestWithParam<Population> {};

TEST_P(NoisedMetrics, HaveIntervalsThatCoverTheTruthAndLittleBias) {
  constexpr int kTrials = 200;
  const Population population = GetParam();
  const Metrics truth = population.truth();
  std::mt19937_64 bits(1);
  std::vector<Measurement> estimates(kTrials);
  for (Measurement& estimate : estimates) {
    estimate = evaluate_histograms(std::array{population.draw(bits)}, probability(-1), 0.01).pooled;
  }
  for (const Metric metric : {average_precision, roc_auc, brier, recall, precision}) {
    double covered = 0;
    double bias = 0;
    double width = 0;
    for (const auto& [metrics, intervals] : estimates) {
      covered += intervals->low[metric] <= truth[metric] && truth[metric] <= intervals->high[metric] ? 1 : 0;
      bias += std::isnan(metrics[metric]) ? 0 : (metrics[metric] - truth[metric]) / kTrials;
      width += (intervals->high[metric] - intervals->low[metric]) / kTrials;
    }
    EXPECT_GE(covered / kTrials, 0.92) << name_of(metric);  // Two standard errors below 95%.
    if (population.frauds * population.epsilon < 100) continue;
    EXPECT_LT(std::abs(bias), 0.03) << name_of(metric);
    EXPECT_LT(width, 4 / std::sqrt(population.frauds) + 40 / (population.frauds * population.epsilon));
  }
}

INSTANTIATE_TEST_SUITE_P(FromClearToDrowned, NoisedMetrics,
                         ::testing::Values(Population{1e6, 5000, 8}, Population{1e6, 1500, 0.1},
                                           Population{4e4, 100, 1}, Population{4e4, 100, 0.25},
                                           Population{4e4, 30, 0.1}, Population{4e4, 200, 1, 5},
                                           Population{5e3, 600, 0.5, 1}));

TEST(NoisedHistograms, AreRefusedWhereTheirCellsDiffer) {
  const std::array banks{ScoreHistogram{{0}, {1, 1}, {1, 1}}, ScoreHistogram{{1}, {1, 1}, {1, 1}}};
  EXPECT_THROW(evaluate_histograms(banks, 0.5, 0.01), Error);
}

}  // namespace
}  // namespace hanse
