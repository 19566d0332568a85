// DBSCAN on the cylinder of log amount and day of month. Days are whole, so a point's neighbours lie on five lines
// along the cylinder, and sweeps in order of amount find them in linear time however dense the points are.
#include <array>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <numbers>

#include "participant/transactions/methods.hpp"

namespace hanse::transactions {
namespace {

constexpr int kEps = 2;
constexpr int kMinPoints = 8;  // With the point itself.
constexpr int kDays = 31;      // Round the cylinder, so that a day is one unit.
constexpr std::uint32_t kNone = UINT32_MAX;

struct Point {
  double height = 0;
  int line = 0;
  int neighbours = 0;
  std::uint32_t nearest_core = kNone;
  double to_core = HUGE_VAL;  // Squared.

  bool is_core() const { return neighbours >= kMinPoints; }
  int line_at(int days) const { return (line + days + kDays) % kDays; }
};

/// Squared, between two lines that are this many days apart.
double chord(int days) {
  static const auto chords = [] {
    std::array<double, kEps + 1> all{};
    for (int apart = 0; apart <= kEps; ++apart) {
      all[apart] = std::pow(kDays / std::numbers::pi * std::sin(std::numbers::pi * apart / kDays), 2);
    }
    return all;
  }();
  return chords[std::abs(days)];
}

void count_neighbours(std::vector<Point>& points, int days) {
  const double reach = std::sqrt(kEps * kEps - chord(days));
  std::array<int, kDays> within{};
  auto low = points.begin(), high = low;
  for (Point& point : points) {
    for (; high != points.end() && high->height - point.height <= reach; ++high) ++within[high->line];
    for (; point.height - low->height > reach; ++low) --within[low->line];
    point.neighbours += within[point.line_at(days)] + (days > 0 ? within[point.line_at(-days)] : 0);
  }
}

/// Meets each point with the last core on each line near it. Any earlier core in reach is linked to that one.
void sweep(std::vector<Point>& points, bool upward, boost::disjoint_sets_with_storage<>& clusters) {
  std::array<std::uint32_t, kDays> last_core{};
  last_core.fill(kNone);
  for (std::uint32_t step = 0; step < points.size(); ++step) {
    const std::uint32_t i = upward ? step : points.size() - 1 - step;
    Point& point = points[i];
    for (int days = -kEps; days <= kEps; ++days) {
      const std::uint32_t core = last_core[point.line_at(days)];
      if (core == kNone) continue;
      const double distance = std::pow(point.height - points[core].height, 2) + chord(days);
      if (distance > kEps * kEps) continue;
      if (point.is_core() && upward) clusters.union_set(i, core);
      if (distance < point.to_core) std::tie(point.nearest_core, point.to_core) = std::pair(core, distance);
    }
    if (point.is_core()) last_core[point.line] = point.nearest_core = i;
  }
}

}  // namespace

std::vector<Found> find_by_dbscan(Payments payments) {
  std::vector<Point> points;
  points.reserve(payments.size());
  for (const Payment& payment : payments) {
    points.push_back({std::log(payment.amount) / std::log(1 + kSameAmount), payment.date.of_month - 1});
  }
  for (int days = 0; days <= kEps; ++days) count_neighbours(points, days);
  boost::disjoint_sets_with_storage<> clusters(points.size());
  for (const bool upward : {true, false}) sweep(points, upward, clusters);

  std::vector<Found> found;
  std::vector<std::uint32_t> places(points.size(), kNone);
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    if (points[i].nearest_core == kNone) continue;
    std::uint32_t& place = places[clusters.find_set(points[i].nearest_core)];
    if (place == kNone) {
      place = found.size();
      found.emplace_back();
    }
    found[place].members.push_back(i);
  }
  return found;
}

}  // namespace hanse::transactions
