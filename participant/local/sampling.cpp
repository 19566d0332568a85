#include "participant/local/sampling.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "participant/local/linear.hpp"

namespace hanse {
namespace {

constexpr std::size_t kLeastPilotRowsPerTerm = 20;

/// M⁻¹, with the intercept's row changed to that of columns that are scaled but not centred, as the paper's are.
std::vector<float> metric_of(const Basis& basis, const LinearFit& pilot) {
  const std::size_t width = basis.width();
  std::vector<double> metric = pilot.inverse_curvature;
  for (std::size_t j = 1; j < width; ++j) {
    const double shift = basis.terms[j - 1].centre / basis.terms[j - 1].scale;
    for (std::size_t k = 0; k < width; ++k) metric[k] -= shift * metric[j * width + k];
  }
  return {metric.begin(), metric.end()};
}

/// Each row's weight · |y − p| · norm, and their sum.
std::pair<std::vector<float>, double> importances(const Examples& examples, const Basis& basis, const LinearFit& pilot,
                                                  bool mmse) {
  const std::vector<float> theta(pilot.theta.begin(), pilot.theta.end());
  const std::vector<float> metric = mmse ? metric_of(basis, pilot) : std::vector<float>();
  std::vector<float> sizes(examples.size());
  const auto add_block = [&](simd::Vectors vectors, std::size_t first, std::span<double> sums) {
    thread_local std::vector<float> measured;
    RowValues p, l1, l2_squared;
    simd::transform(theta, vectors, p.data());
    probabilities({p.data(), vectors.count}, p);
    if (mmse) {
      measured.resize(vectors.width * vectors.count);
      simd::transform(metric, vectors, measured.data());
      vectors.values = measured.data();
    }
    simd::norms(vectors, l1.data(), l2_squared.data());
    double sum = 0;
    for (std::size_t i = 0; i < vectors.count; ++i) {
      const auto label = static_cast<float>(examples.labels[first + i]);
      const float weight = examples.weight(first + i) * (1 + std::min(label, 0.0F));
      sum += sizes[first + i] = weight * (std::abs(label - p[i]) + 1e-9F) * std::sqrt(l2_squared[i]);
    }
    sums[0] += sum;
  };
  const double total = sum_over(examples.rows(), basis.features, 1, add_block)[0];
  return {std::move(sizes), total};
}

}  // namespace

// The ranks within each class are drawn first (Floyd's algorithm), so the pass over the rows tosses no coins.
std::vector<Pick> pick_by_class(const Examples& examples, std::array<double, 2> wanted, std::uint64_t key) {
  const std::array counts = examples.counts();
  std::mt19937_64 random(key);
  std::array<std::vector<bool>, 2> chosen;
  for (const int label : {0, 1}) {
    wanted[label] = std::min(std::max(std::round(wanted[label]), 1.0), counts[label]);
    chosen[label].resize(static_cast<std::size_t>(counts[label]));
    for (auto last = static_cast<std::size_t>(counts[label] - wanted[label]); last < chosen[label].size(); ++last) {
      const std::size_t rank = random() % (last + 1);
      chosen[label][chosen[label][rank] ? last : rank] = true;
    }
  }
  std::vector<Pick> picks;
  std::array<std::size_t, 2> seen{};
  for (std::uint32_t row = 0; row < examples.size(); ++row) {
    const auto label = static_cast<int>(examples.labels[row]);
    if (label >= 0 && chosen[label][seen[label]++])
      picks.push_back({row, static_cast<float>(counts[label] / wanted[label])});
  }
  return picks;
}

std::vector<Pick> pick_optimally(const Examples& examples, const Basis& basis, const TwoStep& options,
                                 std::uint64_t key) {
  const auto half = static_cast<double>(std::max(options.rows / 5, kLeastPilotRowsPerTerm * basis.width())) / 2;
  std::vector<Pick> picks = pick_by_class(examples, {half, half}, key);
  const Subsample sample = take(examples, picks);
  // A pilot is small enough to be separable by chance, so it is held more firmly than a final fit.
  const double stiffness = 10 * std::ranges::min(sample.weights);
  const LinearFit pilot = fit_linear({.examples = sample.examples(), .basis = &basis, .stiffness = stiffness});
  const auto [sizes, total] = importances(examples, basis, pilot, options.mmse);

  const auto draws = static_cast<double>(picks.size() + options.rows);
  const auto pilot_share = static_cast<float>(static_cast<double>(picks.size()) / draws);
  for (Pick& pick : picks) pick.factor *= pilot_share;
  std::mt19937_64 random(~key);
  std::vector<double> marks(options.rows);
  for (double& mark : marks) mark = total * static_cast<double>(random() >> 11) * 0x1p-53;
  std::ranges::sort(marks);
  double reached = 0;
  auto mark = marks.begin();
  for (std::uint32_t row = 0; row < sizes.size(); ++row) {
    for (reached += sizes[row]; mark != marks.end() && *mark < reached; ++mark) {
      picks.push_back({row, static_cast<float>(total / sizes[row] / draws)});
    }
  }
  return picks;
}

}  // namespace hanse
