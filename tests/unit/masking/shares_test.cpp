// Shares of noise against their definitions, and the delay that hides how long an answer took.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "common/privacy/noise_share.hpp"
#include "participant/blur.hpp"
#include "tests/support/tables.hpp"

namespace hanse {
namespace {

constexpr int kDraws = 100'000;
// By the Dvoretzky–Kiefer–Wolfowitz inequality, a true distribution passes this gap with a chance under 10⁻⁴.
const double kGap = std::sqrt(std::log(2e4) / (2 * kDraws));

using Cumulative = std::function<double(double)>;

/// The sums of `count` banks' shares.
std::vector<std::int64_t> summed(const NoiseShare& share, int count, std::size_t values = kDraws) {
  Random random = Random::seeded("shares");
  std::vector<std::int64_t> sums(values);
  for (int bank = 0; bank < count; ++bank) share.add_to(sums, random);
  return sums;
}

/// The largest gap between `truth` and the distribution of kDraws values.
double gap(const std::vector<std::int64_t>& values, const Cumulative& truth) {
  std::vector<double> sums(values.begin(), values.end());
  std::ranges::sort(sums);
  double widest = 0;
  for (auto first = sums.begin(); first != sums.end();) {
    const auto last = std::upper_bound(first, sums.end(), *first);
    widest = std::max({widest, std::abs(truth(*first - 1) - static_cast<double>(first - sums.begin()) / kDraws),
                       std::abs(truth(*first) - static_cast<double>(last - sums.begin()) / kDraws)});
    first = last;
  }
  return widest;
}

Cumulative laplace(double scale) {
  return [=](double x) {
    const double tail = std::exp((x < 0 ? x : -x - 1) / scale) / (1 + std::exp(-1 / scale));
    return x < 0 ? tail : 1 - tail;
  };
}

TEST(NoiseShare, PolyaSharesAddUpToTheWholeLaplaceNoiseAndFewerDoNot) {
  for (const auto& [steps, epsilon, shares] : {std::tuple(1, 0.7, 1), {3, 1.0, 9}, {40, 2.0, 2}, {1 << 22, 0.013, 3}}) {
    const NoiseShare share({steps}, to_epsilon(epsilon), shares);
    EXPECT_LT(gap(summed(share, shares), laplace(steps / epsilon)), kGap);
    EXPECT_GT(gap(summed(share, shares - 1), laplace(steps / epsilon)), kGap);
    EXPECT_DOUBLE_EQ(share.variance() * shares, Noise({steps}, to_epsilon(epsilon)).variance());
  }
}

// Eight neighbouring values come from one permutation, and sixteen from two.
TEST(NoiseShare, TheSharesOfNeighbouringValuesAreIndependent) {
  const auto shares = summed(NoiseShare({5}, to_epsilon(1), 16), 1, std::size_t{16} * kDraws);
  std::vector<std::int64_t> sums(kDraws);
  for (std::size_t index = 0; index < shares.size(); ++index) sums[index / 16] += shares[index];
  EXPECT_LT(gap(sums, laplace(5)), kGap);
  const double zero = static_cast<double>(std::ranges::count(shares, 0)) / static_cast<double>(shares.size());
  double all_zero = 0;
  for (auto first = shares.begin(); first != shares.end(); first += 8)
    all_zero += std::count(first, first + 8, 0) == 8 ? 1 : 0;
  EXPECT_NEAR(all_zero / (2 * kDraws), std::pow(zero, 8), 0.004);  // Five standard errors.
}

TEST(NoiseShare, OneLaplaceShareIsTheDifferenceOfTwoPolyaDraws) {
  const double ratio = std::exp(-0.25);
  std::vector<double> polya{std::pow(1 - ratio, 0.2)};
  for (int k = 1; k < 100; ++k) polya.push_back(polya.back() * ratio * (k - 0.8) / k);
  const auto truth = [&](double x) {
    double chance = 0;
    for (int up = 0; up < 100; ++up) {
      for (int down = 0; down < 100; ++down) chance += up - down <= x ? polya[up] * polya[down] : 0;
    }
    return chance;
  };
  EXPECT_LT(gap(summed(NoiseShare({4}, to_epsilon(1), 5), 1), truth), kGap);
}

TEST(NoiseShare, GaussianSharesAddUpToTheWholeNoiseAndFewerDoNot) {
  const NoiseShare share({500}, Rho{Rho::kUnitsInOne / 8}, 3);  // σ² = Δ² / 2ρ = 1000².
  const auto normal = [](double x) { return std::erfc(-(x + 0.5) / 1000 / std::numbers::sqrt2) / 2; };
  EXPECT_LT(gap(summed(share, 3), normal), kGap);
  EXPECT_GT(gap(summed(share, 2), normal), kGap);
}

TEST(NoiseShare, GaussianSharesStayWithinTheirCostByTheBoundOfKairouzLiuAndSteinke) {
  for (const std::int64_t steps : {std::int64_t{1}, std::int64_t{50}, std::int64_t{1} << 32}) {
    for (const Rho cost : {kLeastRho, Rho{Rho::kUnitsInOne}, Rho{1000 * Rho::kUnitsInOne}}) {
      for (const std::uint32_t shares : {1U, 9U, kMostShares}) {
        const long double variance = NoiseShare({steps}, cost, shares).variance();
        long double tau = 0;
        for (std::uint32_t k = 1; k < shares; ++k) {
          tau += 10 * std::exp(-2 * std::numbers::pi * std::numbers::pi * variance * k / (k + 1));
        }
        const long double rho = std::pow(static_cast<long double>(steps), 2) / (2 * shares * variance);
        EXPECT_LT((rho + tau * kMostValues) * Rho::kUnitsInOne, cost.units) << steps << " steps, " << shares;
      }
    }
  }
}

TEST(NoiseShare, RefusesDegenerateSharesAndLeavesRoomForTheLargestSum) {
  EXPECT_THROW(NoiseShare({1}, to_epsilon(1), 0), Error);
  EXPECT_THROW(NoiseShare({1}, to_epsilon(1), kMostShares + 1), Error);
  for (const Cost cost : {Cost(kLeastEpsilon), Cost(kLeastRho)}) {
    const double deviation = std::sqrt(kMostShares * NoiseShare({std::int64_t{1} << 32}, cost, 1).variance());
    EXPECT_LT(0x1p22 * kMostRows * kMostShares + 100 * deviation, 0x1p63);
  }
}

TEST(Blur, GrowsWithABatchsSizeOverItsEpsilon) {
  const auto blur = [](Cost cost, std::size_t bytes) {
    return blur_for(std::vector{testing::count_query(0, 0, cost)}, bytes).count();
  };
  const double work = 5e-9 * (1'000'000 + 4 * shape_of(testing::count_query(0, 0, kLeastEpsilon)).size);
  EXPECT_NEAR(blur(to_epsilon(0.001), 1'000'000), work / 0.001, 1e-6);
  EXPECT_NEAR(blur(Rho{Rho::kUnitsInOne / 8}, 1'000'000), work / 0.5, 1e-9);
  EXPECT_EQ(blur(Epsilon{}, 1'000'000), blur(kLeastEpsilon, 1'000'000));
  EXPECT_EQ(blur(kLeastEpsilon, std::size_t{1} << 40), 86400);
  EXPECT_EQ(blur(Epsilon{INT64_MAX}, 1), 0);
  EXPECT_EQ(blur_for({}, 0).count(), 0);
}

TEST(Blur, AReplyLeavesOnATickAndExtraWorkMovesItsChanceByThatWorkOverTheBlur) {
  const auto late_share = [](double elapsed) {
    int late = 0;
    for (int step = 0; step < 1000; ++step) {
      const double left = elapsed + wait_for_tick(Delay(elapsed), Delay(0.5 * (step + 0.5) / 1000), Delay(1)).count();
      EXPECT_NEAR(left, std::round(left), 1e-12);
      late += left > 1.5 ? 1 : 0;
    }
    return late / 1000.0;
  };
  EXPECT_EQ(late_share(0.49), 0);
  EXPECT_NEAR(late_share(0.81) - late_share(0.8), 0.01 / 0.5, 1e-9);
}

}  // namespace
}  // namespace hanse
