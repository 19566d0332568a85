#include "common/learn/scaling.hpp"

#include <algorithm>
#include <numbers>

#include "common/learn/customers.hpp"
#include "common/learn/distribution.hpp"

namespace hanse {
namespace {

constexpr int kMostRounds = 4;
constexpr double kCountShare = 0.12;    // Of scaling's usual share.
constexpr double kCustomerShare = 0.3;  // Likewise.
constexpr double kStretch = 2.4;        // Likewise.
constexpr double kLeastPrecision = 25;  // Rows for each standard deviation of noise.
constexpr double kRoundShare = (1 - kCountShare) / kMostRounds;

// Rulers need far fewer rows than a large bank has, and a rough model needs only rough rulers.
Request request_for(Histogram histogram, const Inquiry& inquiry, const Counts& counts, double precision,
                    double most_share) {
  const Norms sensitivity = Norms::of(static_cast<double>(histogram.axes.size()));
  const double rows =
      std::min(counts.genuine, std::clamp(precision * inquiry.deviation(most_share / 4, sensitivity), 3e4, 3e5));
  return {{.purpose = Purpose::scaling,
           .selection = {.rates = {static_cast<float>(rows / counts.genuine), 1}},
           .body = std::move(histogram)},
          std::clamp(inquiry.share_for(rows / precision, sensitivity), most_share / 20, most_share)};
}

}  // namespace

Scaling count_classes(Inquiry& inquiry, double share) {
  const Estimate counts = inquiry.ask({.purpose = Purpose::scaling, .body = Histogram{.axes = {Axis{}}}}, share);
  const double least = std::max(1.0, counts.deviation() / 2);
  Scaling scaling{.counts = {std::max(least, counts.sum[0]) / inquiry.genuine_weight(), std::max(least, counts.sum[2]),
                             counts.variance}};
  for (const auto& bank : counts.by_bank) scaling.frauds_by_bank.push_back(bank[2]);
  return scaling;
}

double strength(const Inquiry& inquiry, double share, const Counts& counts, std::size_t inputs) {
  // Even exact sums have sampling noise, so few frauds support only a simple model.
  const auto width = static_cast<double>(std::max<std::size_t>(inputs, 1));
  return std::min(counts.frauds, counts.genuine) / std::hypot(inquiry.deviation(share, Norms::of(width)), width / 4);
}

Scaling learn_scaling(Inquiry& inquiry, std::span<const Input> inputs, double usual_share, Unit unit) {
  const double before = inquiry.left();
  const double limit = std::min(before, kStretch * usual_share);
  Scaling scaling = count_classes(inquiry, kCountShare * usual_share);
  if (unit == Unit::customer) {  // First, so that the rulers see the frauds among a customer's many rows.
    Inquiry counting = inquiry.part(kCustomerShare * usual_share, 0, {});
    weigh_customers(counting, scaling);
    inquiry.widen_clips(scaling.units);
  }
  Counts weighed = scaling.counts;
  weighed.genuine *= inquiry.genuine_weight();
  const double precision = std::clamp(4 * strength(inquiry, 1, scaling.counts, inputs.size()), 120.0, 600.0);
  std::vector<Distribution> distributions(inputs.size());
  for (int round = 0; round < kMostRounds; ++round) {
    Histogram histogram;
    for (std::uint32_t input = 0; input < inputs.size(); ++input) {
      if (!inputs[input].levels.empty()) continue;
      if (auto edges = distributions[input].edges_to_ask(); !edges.empty()) histogram.axes.push_back({input, edges});
    }
    if (histogram.axes.empty()) break;
    // A model cannot recover from rulers that are noise. So few rows get fewer rounds, each paid enough to show
    // something.
    const double needed = inquiry.share_for((weighed.genuine + weighed.frauds) / kLeastPrecision,
                                            Norms::of(static_cast<double>(histogram.axes.size())));
    const double available = limit - (before - inquiry.left());
    if (round > 0 && std::max(needed, kRoundShare * usual_share / 4) > available) break;
    const double most = std::min(std::max(needed, kRoundShare * usual_share), available);
    const Estimate answer = inquiry.ask({request_for(histogram, inquiry, weighed, precision, most)}).front();
    // The frauds show the values that are rare among genuine rows and matter most, unless noise hides them.
    const bool with_frauds = scaling.counts.frauds > 4 * answer.deviation();
    std::span<const double> counts = answer.sum;
    for (const Axis& axis : histogram.axes) {
      std::vector<double> rows(counts.begin(), counts.begin() + axis.cells() - 1);
      if (with_frauds) std::ranges::transform(rows, counts.subspan(axis.cells()), rows.begin(), std::plus());
      distributions[*axis.input].update(axis.edges, rows, answer.deviation() * (with_frauds ? std::numbers::sqrt2 : 1));
      counts = counts.subspan(2 * axis.cells());
    }
  }
  for (const Distribution& distribution : distributions) scaling.rulers.push_back(distribution.ruler());
  return scaling;
}

}  // namespace hanse
