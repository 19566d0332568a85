#include "common/learn/tree_columns.hpp"

#include <algorithm>

#include <numeric>

namespace hanse {
namespace {

constexpr std::size_t kMostRatios = 12;
constexpr double kFurthestApart = 4.5;  // In doublings, between the medians of a ratio's numbers.
constexpr int kPieces = 8;              // Of the grid in each of a ruler's cells.

/// Cuts at every `step` from `low` to `high`, with the weight falling away from the middle.
Grid even_grid(double low, double high, double step) {
  std::vector<float> cuts;
  std::vector<double> weights{0.3};
  for (int k = 0; low + k * step <= high; ++k) {
    cuts.push_back(static_cast<float>(low + k * step));
    weights.push_back(1 / (1 + std::pow(4 * (k * step / (high - low) - 0.5), 2)));
  }
  return {cuts, weights};
}

// Half the weight follows the genuine rows, and half is spread over the cells, since frauds are often in the tails.
Grid number_grid(const Ruler& ruler) {
  std::vector<float> cuts;
  std::vector<double> weights;
  for (std::size_t k = 0; k < ruler.knots.size(); ++k) {
    const bool last = k == ruler.edges.size();
    const float low = k > 0 ? ruler.edges[k - 1] : ruler.knots.front();
    const float high = last ? ruler.knots.back() : ruler.edges[k];
    const int pieces = ruler.knots[k] == 0 ? 1 : kPieces;
    const double weight = (ruler.shares[k] + 1.0 / static_cast<double>(ruler.knots.size())) / pieces;
    for (int piece = 1; piece <= pieces; ++piece) {
      if (weights.size() == cuts.size()) weights.push_back(0);
      weights.back() += weight;
      const float cut = std::lerp(low, high, static_cast<float>(piece) / static_cast<float>(pieces));
      if (cuts.empty() || cut > cuts.back()) cuts.push_back(cut);
    }
  }
  weights.resize(cuts.size() + 1, 0.01);
  return {cuts, weights};
}

/// A category's levels by their place in the starting model. Levels that it does not tell apart share a rank.
std::pair<Scorer, Grid> ranking(const Feature& term) {
  std::vector<float> order = term.values;
  std::ranges::sort(order);
  order.erase(std::ranges::unique(order).begin(), order.end());
  Feature rank{term.input};
  for (const float value : term.values)
    rank.values.push_back(static_cast<float>(std::ranges::lower_bound(order, value) - order.begin()));
  std::vector<float> cuts(order.size() - 1);
  std::iota(cuts.begin(), cuts.end(), 0.5F);
  return {{Additive{.terms = {rank}}}, {cuts, std::vector<double>(order.size(), 1)}};
}

/// log₂ of a number, times `sign`. Knots at powers of two make it the same function for every column.
Feature logarithm(std::uint32_t input, const Ruler& ruler, float sign) {
  const int least = std::ilogb(ruler.centre) - 6;
  Feature feature{.input = input, .missing = sign * static_cast<float>(least + 6)};
  for (int power = least; feature.knots.size() < kMostKnots; ++power) {
    feature.knots.push_back(std::ldexp(1.0F, power));
    feature.values.push_back(sign * static_cast<float>(power));
  }
  return feature;
}

/// Whether a number is a size, such as an amount or a count, whose ratio to another may mean something.
bool is_size(const Ruler& ruler) {
  double negative = 0;
  for (std::size_t k = 0; k < ruler.knots.size(); ++k) negative += ruler.knots[k] < 0 ? ruler.shares[k] : 0;
  return negative < 0.02 && ruler.centre > 1e-20 && ruler.centre < 1e30 && ruler.spread > 0.15 * ruler.centre;
}

/// How far a term moves the log-odds.
double influence(const Feature& term) {
  const auto [least, most] = std::ranges::minmax(term.values);
  return most - least;
}

void add_part(TreeColumns& chosen, std::size_t inputs, Scorer part, Grid grid) {
  chosen.columns.push_back({static_cast<std::uint32_t>(inputs + chosen.parts.size()), std::move(grid)});
  chosen.parts.push_back(std::move(part));
}

// Sizes of one magnitude are likely to be in one unit, so they come first.
void add_ratios(TreeColumns& chosen, const std::vector<Ruler>& rulers, std::span<const Feature> terms,
                std::size_t most) {
  std::vector<std::tuple<double, std::uint32_t, std::uint32_t>> pairs;
  for (std::size_t a = 0; a < terms.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const Ruler& first = rulers[terms[a].input];
      const Ruler& second = rulers[terms[b].input];
      if (terms[a].knots.empty() || terms[b].knots.empty() || !is_size(first) || !is_size(second)) continue;
      const double apart = std::abs(std::log2(first.centre / second.centre));
      if (apart > kFurthestApart) continue;
      pairs.emplace_back(influence(terms[a]) * influence(terms[b]) / (3 + apart), terms[a].input, terms[b].input);
    }
  }
  std::ranges::sort(pairs, std::greater());
  pairs.resize(std::min(pairs.size(), most));
  for (const auto& [promise, a, b] : pairs) {
    // About as fine as a number's grid. Cuts lie half a step from even, so no cell holds equal numbers alone.
    constexpr double kStep = 0.125;
    const double middle = std::round(std::log2(rulers[a].centre / rulers[b].centre) / 2);
    add_part(chosen, rulers.size(), {Additive{.terms = {logarithm(a, rulers[a], 1), logarithm(b, rulers[b], -1)}}},
             even_grid(middle - 5 + kStep / 2, middle + 5, kStep));
  }
}

}  // namespace

Grid::Grid(std::vector<float> cuts, std::vector<double> weights)
    : cuts_(std::move(cuts)), weights_(std::move(weights)) {}

// A piece that holds a quantile is cut at the nearer end, and at both where it is a cell's worth by itself.
std::vector<float> Grid::edges(int cells, double phase) const {
  if (std::ssize(cuts_) < cells) return cuts_;
  const double each = total(weights_) / cells;
  std::vector<float> edges;
  double place = phase;
  for (std::size_t k = 0; k < cuts_.size(); ++k) {
    const double middle = place + weights_[k] / each / 2;
    place += weights_[k] / each;
    if (std::floor(place + weights_[k + 1] / each / 2) > std::floor(middle)) edges.push_back(cuts_[k]);
  }
  return edges;
}

void Grid::update(std::span<const float> edges, std::span<const double> seen) {
  const double all = total(seen);
  const double before = total(weights_);
  if (all <= 0) return;
  auto first = weights_.begin();
  for (std::size_t cell = 0; cell <= edges.size(); ++cell) {
    const auto last = cell < edges.size()
                          ? weights_.begin() + (std::ranges::upper_bound(cuts_, edges[cell]) - cuts_.begin())
                          : weights_.end();
    // No cell is given up for good, since errors move as the model grows.
    const double held = total({first, last}) / before;
    const double wanted =
        std::lerp(seen[cell] / all, static_cast<double>(last - first) / static_cast<double>(weights_.size()), 0.05);
    for (; first != last; ++first) *first *= wanted / held / before;
  }
}

std::vector<std::size_t> strongest_terms(const Additive& model, std::size_t most) {
  std::vector<std::size_t> places(model.terms.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, std::greater(), [&](std::size_t place) { return influence(model.terms[place]); });
  places.resize(std::min(places.size(), most));
  return places;
}

TreeColumns choose_columns(std::span<const Input> inputs, const Scaling& scaling, const Additive& start,
                           std::size_t most) {
  std::vector<Feature> terms;
  for (const std::size_t place : strongest_terms(start, most * 2 / 3)) terms.push_back(start.terms[place]);
  // A category that says nothing alone may matter beside another column. Its levels then keep the schema's order.
  for (std::uint32_t input = 0; input < inputs.size() && terms.size() < most * 2 / 3; ++input) {
    if (inputs[input].levels.empty() || std::ranges::contains(terms, input, &Feature::input)) continue;
    Feature& term = terms.emplace_back(Feature{input, {}, std::vector<float>(inputs[input].levels.size())});
    std::iota(term.values.begin(), term.values.end(), 0.0F);
  }
  TreeColumns chosen;
  const double base = logit(scaling.counts.rate());
  add_part(chosen, inputs.size(), {start}, even_grid(std::min(base, 0.0) - 2, std::max(base, 0.0) + 4, 0.25));
  for (const Feature& term : terms) {
    if (term.knots.empty()) {
      auto [part, grid] = ranking(term);
      add_part(chosen, inputs.size(), std::move(part), std::move(grid));
    } else {
      chosen.columns.push_back({term.input, number_grid(scaling.rulers[term.input])});
    }
  }
  add_ratios(chosen, scaling.rulers, terms, std::min(kMostRatios, most / 3));
  return chosen;
}

}  // namespace hanse
