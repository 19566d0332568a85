#include "participant/local/examples.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

namespace hanse {
namespace {

constexpr std::size_t kBlock = 4096;
using Block = std::array<float, kBlock>;

std::size_t blocks_in(std::size_t rows) { return (rows + kBlock - 1) / kBlock; }

void for_each_block(std::size_t rows, const auto& work) {
  tbb::parallel_for(std::size_t{0}, blocks_in(rows),
                    [&](std::size_t block) { work(block, block * kBlock, std::min(kBlock, rows - block * kBlock)); });
}

/// Each row's weight times |y − p|, which is zero without a label.
void find_residuals(const Examples& examples, std::span<const float> log_odds, std::size_t first, Block& residuals) {
  probabilities(log_odds, residuals);
  for (std::size_t i = 0; i < log_odds.size(); ++i) {
    const auto label = static_cast<float>(examples.labels[first + i]);
    residuals[i] = label < 0 ? 0 : examples.weight(first + i) * std::abs(label - residuals[i]);
  }
}

}  // namespace

std::array<double, 2> Examples::counts() const {
  std::array<std::size_t, 2> counts{};
  for (const Label label : labels) {
    counts[0] += label == Label::genuine ? 1 : 0;
    counts[1] += label == Label::fraud ? 1 : 0;
  }
  return {static_cast<double>(counts[0]), static_cast<double>(counts[1])};
}

std::array<double, 2> Examples::totals() const {
  if (weights.empty()) return counts();
  std::array<double, 2> totals{};
  for (std::size_t row = 0; row < size(); ++row) {
    totals[0] += labels[row] == Label::genuine ? weights[row] : 0;
    totals[1] += labels[row] == Label::fraud ? weights[row] : 0;
  }
  return totals;
}

Subsample take(const Examples& examples, std::span<const Pick> picks, std::size_t room) {
  Subsample sample{.table = {.inputs = std::vector<std::vector<float>>(examples.inputs.size())}};
  tbb::parallel_for(std::size_t{0}, examples.inputs.size(), [&](std::size_t input) {
    sample.table.inputs[input].reserve(picks.size() + room);
    sample.table.inputs[input].resize(picks.size());
    std::ranges::transform(picks, sample.table.inputs[input].begin(),
                           [&](const Pick& pick) { return examples.inputs[input][pick.row]; });
  });
  sample.weights.reserve(picks.size() + room);
  for (const auto& [row, factor] : picks) {
    sample.table.labels.push_back(examples.labels[row]);
    sample.weights.push_back(factor * examples.weight(row));
  }
  return sample;
}

void add_scores(const Scorer& scorer, const Rows& rows, std::span<float> sums) {
  for_each_block(rows.count, [&](std::size_t /*block*/, std::size_t first, std::size_t count) {
    Block scores;
    score(scorer, rows.slice(first, count), {scores.data(), count});
    for (std::size_t i = 0; i < count; ++i) sums[first + i] += scores[i];
  });
}

std::vector<float> scores_of(const Scorer& scorer, const Rows& rows) {
  std::vector<float> scores(rows.count);
  add_scores(scorer, rows, scores);
  return scores;
}

double log_loss(const Examples& examples, std::span<const float> log_odds) {
  double loss = 0;
  Block residuals;
  for (std::size_t first = 0; first < examples.size(); first += kBlock) {
    const std::size_t count = std::min(kBlock, examples.size() - first);
    find_residuals({.labels = examples.labels}, log_odds.subspan(first, count), first, residuals);
    for (std::size_t i = 0; i < count; ++i) {
      const float residual = std::min(residuals[i], 1 - 1e-7F);
      loss += examples.weight(first + i) * (residual < 1e-3F ? residual : -std::log(1 - residual));
    }
  }
  return loss;
}

std::vector<Pick> pick_informative(const Examples& examples, std::span<const float> log_odds, double rows,
                                   std::uint64_t key) {
  std::vector<double> sums(blocks_in(examples.size()));
  for_each_block(examples.size(), [&](std::size_t block, std::size_t first, std::size_t count) {
    Block residuals;
    find_residuals(examples, log_odds.subspan(first, count), first, residuals);
    sums[block] = std::reduce(residuals.begin(), residuals.begin() + count, 0.0);
  });
  const auto gain = static_cast<float>(rows / (std::reduce(sums.begin(), sums.end()) + 1e-9));
  const auto [genuine, frauds] = examples.counts();
  const double even = genuine + frauds < 1.5 * rows ? genuine + frauds : rows / 4;
  const std::array floors{0.0F, static_cast<float>(even / (genuine + 1e-9) + 1e-6),
                          static_cast<float>(even / (frauds + 1e-9) + 1e-6)};
  std::vector<std::vector<Pick>> parts(sums.size());
  for_each_block(examples.size(), [&](std::size_t block, std::size_t first, std::size_t count) {
    Block residuals;
    find_residuals(examples, log_odds.subspan(first, count), first, residuals);
    for (std::uint32_t row = first; row < first + count; ++row) {
      const float chance = std::max(gain * residuals[row - first], floors[static_cast<int>(examples.labels[row]) + 1]);
      if (coin(key, row) < chance) parts[block].push_back({row, 1 / std::min(1.0F, chance)});
    }
  });
  std::vector<Pick> picks;
  for (const auto& part : parts) picks.insert(picks.end(), part.begin(), part.end());
  return picks;
}

}  // namespace hanse
