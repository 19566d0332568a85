#include "common/learn/distribution.hpp"

#include <algorithm>
#include <numeric>

namespace hanse {
namespace {

constexpr float kTiny = 1e-30F;  // Anything nearer to zero is zero.

std::vector<float> magnitudes() {
  std::vector<float> edges{-kTiny, kTiny};
  for (int power = -12; power <= 39; power += 3)
    edges.insert(edges.end(), {std::ldexp(-1.0F, power), std::ldexp(1.0F, power)});
  std::ranges::sort(edges);
  return edges;
}

// Most cells are empty, and noise in a far one would stretch a ruler. So a count is believed where it is far above
// the noise, or adjoins one that is believed. Zero adjoins nothing.
std::vector<double> believed(std::span<const float> edges, std::span<const double> counts, double deviation) {
  std::vector<double> kept(counts.size());
  const double sure = 4 * deviation;
  const auto consider = [&](std::size_t cell, std::size_t neighbour) {
    const bool is_zero = neighbour < edges.size() && edges[neighbour] == kTiny;
    const double least = kept[neighbour] > 0 && !is_zero ? 1.2 * deviation : sure;
    if (counts[cell] >= least) kept[cell] = std::max(0.0, counts[cell]);
  };
  for (std::size_t cell = 0; cell < counts.size(); ++cell) consider(cell, cell > 0 ? cell - 1 : 0);
  for (std::size_t cell = counts.size() - 1; cell-- > 0;) consider(cell, cell + 1);
  return kept;
}

// A cell that spans orders of magnitude is divided by ratio, and any other evenly.
double between(double low, double high, double share) {
  const double ratio = high / low;
  return ratio > 4 || (ratio > 0 && ratio < 0.25) ? low * std::pow(ratio, share) : std::lerp(low, high, share);
}

std::vector<float> distinct(const std::vector<double>& values) {
  std::vector<float> floats;
  floats.reserve(values.size());
  for (const double value : values)
    floats.push_back(static_cast<float>(std::clamp<double>(value, -kMostKnot, kMostKnot)));
  std::ranges::sort(floats);
  floats.erase(std::ranges::unique(floats).begin(), floats.end());
  return floats;
}

}  // namespace

double Distribution::nonzero() const {
  return std::accumulate(cells_.begin(), cells_.end(), 0.0, [](double sum, const Cell& c) { return sum + c.share; });
}

double Distribution::tail() const { return std::clamp(5 * noise_ / nonzero(), 0.02, 0.12); }

std::pair<const Distribution::Cell*, double> Distribution::quantile(double share) const {
  double left = share * nonzero();
  const Cell* cell = cells_.data();
  for (; cell != &cells_.back() && left > cell->share; ++cell) left -= cell->share;
  return {cell, between(cell->low, cell->high, std::min(1.0, left / cell->share))};
}

double Distribution::share_below(double value) const {
  double share = value > 0 ? zeros_ : 0;
  for (const Cell& cell : cells_)
    share += cell.share * std::clamp((value - cell.low) / (cell.high - cell.low), 0.0, 1.0);
  return share;
}

// The second round divides every cell that the noise allows. Later ones look only into a cell that still hides the
// spread, as where all values lie between 93 and 95.
int Distribution::parts_of(const Cell& cell) const {
  const double share = cell.share / nonzero();
  const double range = quantile(1 - tail()).second - quantile(tail()).second;
  const double width = cell.high - cell.low;
  if (rounds_ > 1 && (share < 0.3 || width < range / 4 || width < 1e-5 * std::abs(cell.low))) return 1;
  const double wanted = share > 0.7 ? 24 : std::clamp(40 * share, 4.0, 12.0);
  return static_cast<int>(std::clamp(cell.share / (2.5 * noise_ + 1e-4), 1.0, wanted));
}

std::vector<float> Distribution::edges_to_ask() const {
  if (rounds_ == 0) return magnitudes();
  std::vector<double> edges;
  for (const Cell& cell : cells_) {
    const int parts = parts_of(cell);
    for (int part = 0; parts > 1 && part <= parts; ++part) {
      edges.push_back(part == parts ? cell.high : between(cell.low, cell.high, static_cast<double>(part) / parts));
    }
  }
  std::vector<float> asked = distinct(edges);
  asked.resize(std::min(asked.size(), kMostEdges));
  return asked;
}

void Distribution::update(std::span<const float> edges, std::span<const double> counts, double deviation) {
  if (rounds_++ == 0) cells_ = {{-kMostKnot, kMostKnot, 1}};
  const std::vector<double> kept = believed(edges, counts, deviation);
  if (rounds_ == 1) noise_ = deviation / std::max(1.0, std::reduce(kept.begin(), kept.end()));
  std::vector<Cell> finer;
  for (const Cell& cell : cells_) {
    std::vector<Cell> parts;
    double total = 0;
    for (std::size_t k = 0; k < counts.size(); ++k) {
      const Cell part{k > 0 ? edges[k - 1] : -kMostKnot, k < edges.size() ? edges[k] : kMostKnot, kept[k]};
      if (part.share <= 0 || part.low < cell.low || part.high > cell.high) continue;
      parts.push_back(part);
      total += part.share;
    }
    if (parts.empty() && rounds_ > 1) finer.push_back(cell);
    for (Cell& part : parts) {
      part.share *= cell.share / total;
      if (part.low < 0 && part.high > 0) {
        zeros_ = part.share;
      } else {
        finer.push_back(part);
      }
    }
  }
  cells_ = std::move(finer);
}

// At most one knot a cell, so that a common value is not split between two.
std::vector<double> Distribution::quantile_knots() const {
  std::vector<double> knots;
  const Cell* last = nullptr;
  int together = 0;
  for (const double share : {0.01, 0.06, 0.2, 0.4, 0.6, 0.8, 0.94}) {
    const auto [cell, value] = quantile(std::clamp(share, tail() / 2, 1 - tail()));
    together = cell == last ? together + 1 : 1;
    if (together == 1) knots.push_back(0);
    knots.back() += (value - knots.back()) / together;
    last = cell;
  }
  return knots;
}

Ruler Distribution::ruler() const {
  // A ruler made of noise would put every row at one of its ends, so a number that was not seen is a constant.
  if (cells_.empty() && zeros_ == 0) return {.knots = {0}, .shares = {1}};
  Ruler ruler;
  std::vector<double> knots{-1, 0.02, 0.08, 0.2, 0.5, 1, 2, 4, 16, 128, 1024, 16384};  // Where only zeros were seen.
  const bool has_zeros = zeros_ > 0.02 || cells_.empty();
  if (!cells_.empty()) {
    const double centre = ruler.centre = quantile(0.5).second;
    const double stretch = std::log(0.02) / std::log(tail());  // To the 2% point, were the tail exponential.
    const double below = stretch * (centre - quantile(tail()).second);
    const double up = std::max({stretch * (quantile(1 - tail()).second - centre), below / 10, std::abs(centre) * 1e-5});
    const double down = std::max(below, up / 10);
    ruler.spread = std::max((quantile(0.85).second - quantile(0.15).second) / 2, up / 10);
    knots = quantile_knots();
    for (const double reach : {1.2, 1.7, 3.0, 6.0, 12.0}) knots.push_back(centre + reach * up);
    for (const double reach : {1.8, 3.5, 7.0}) knots.push_back(centre - reach * down);
    if (cells_.front().low > 0 && std::erase_if(knots, [](double knot) { return knot <= 0; }) > 0)
      knots.push_back(-ruler.spread);
  }
  if (has_zeros) knots.push_back(0);
  ruler.knots = distinct(knots);
  // A slope between knots must stay finite.
  const auto too_close = [](float a, float b) { return b - a < 100 * kTiny; };
  ruler.knots.erase(std::ranges::unique(ruler.knots, too_close).begin(), ruler.knots.end());
  for (std::size_t k = 1; k < ruler.knots.size(); ++k) {
    const float low = ruler.knots[k - 1];
    const float high = ruler.knots[k];
    const float middle = std::max(std::midpoint(low, high), std::nextafter(low, high));
    const bool leaves_negatives = high == 0 || (low < 0 && high > 0 && cells_.front().low > 0);
    ruler.edges.push_back(low == 0 ? kTiny : (leaves_negatives ? -kTiny : middle));
    ruler.shares.push_back(share_below(ruler.edges.back()));
  }
  ruler.shares.push_back(zeros_ + nonzero());
  std::adjacent_difference(ruler.shares.begin(), ruler.shares.end(), ruler.shares.begin());
  return ruler;
}

}  // namespace hanse
