#include "participant/local/design.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <numeric>

namespace hanse {
namespace {

constexpr double kNumberRidge = 0.01;  // Only enough to keep separable classes and duplicate columns finite.
constexpr std::size_t kMostIndicators = 200;

Term standardise(std::span<const float> column, const std::string& name) {
  const auto known = std::ranges::find_if(column, [](float value) { return !std::isnan(value); });
  if (known == column.end()) return {.scale = 0};
  const double origin = *known;
  constexpr std::size_t kLanes = 8;  // Sums that do not wait for each other.
  std::array<double, kLanes> counts{}, sums{}, squares{};
  const auto add = [&](std::size_t lane, float value) {
    const double offset = std::isnan(value) ? 0 : value - origin;
    counts[lane] += std::isnan(value) ? 0 : 1;
    sums[lane] += offset;
    squares[lane] += offset * offset;
  };
  for (; column.size() >= kLanes; column = column.subspan(kLanes)) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) add(lane, column[lane]);
  }
  for (const float value : column) add(0, value);
  const auto total = [](const auto& lanes) { return std::reduce(lanes.begin(), lanes.end()); };
  const double mean = total(sums) / total(counts);
  return {name, origin + mean, std::sqrt(std::max(0.0, total(squares) / total(counts) - mean * mean)), kNumberRidge};
}

// One straight line, further than any training row can lie. Knots along it keep single precision near the centre.
Feature straight_line(std::uint32_t input, const Term& term) {
  Feature feature{.input = input};
  for (const double deviations : {-16384, -512, -16, 0, 16, 512, 16384}) {
    const auto knot =
        static_cast<float>(std::clamp<double>(term.centre + deviations * term.scale, -kMostKnot, kMostKnot));
    if (!feature.knots.empty() && knot <= feature.knots.back()) continue;
    feature.knots.push_back(knot);
    feature.values.push_back(static_cast<float>((knot - term.centre) / term.scale));
  }
  return feature;
}

}  // namespace

Basis indicators(const Rows& rows, std::span<const Input> inputs) {
  std::vector<std::vector<std::size_t>> counts(inputs.size());
  std::vector<std::size_t> commonest(kMostIndicators + 1);
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (inputs[input].levels.empty()) continue;
    counts[input].resize(inputs[input].levels.size());
    for (const float level : std::span(rows.column(input), rows.count))
      ++counts[input][static_cast<std::uint32_t>(level)];
    commonest.insert(commonest.end(), counts[input].begin(), counts[input].end());
  }
  std::ranges::sort(commonest, std::greater());
  Basis basis;
  for (std::uint32_t input = 0; input < inputs.size(); ++input) {
    for (std::size_t level = 0; level < counts[input].size(); ++level) {
      if (counts[input][level] <= commonest[kMostIndicators] || counts[input][level] == rows.count) continue;
      basis.features.push_back({input, {}, std::vector<float>(counts[input].size())});
      basis.features.back().values[level] = 1;
      basis.terms.push_back({inputs[input].name + "=" + inputs[input].levels[level]});
    }
  }
  return basis;
}

Basis plain_basis(const Rows& rows, std::span<const Input> inputs) {
  std::vector<Term> numbers(inputs.size(), {.scale = 0});
  tbb::parallel_for(std::size_t{0}, inputs.size(), [&](std::size_t input) {
    if (inputs[input].levels.empty())
      numbers[input] = standardise({rows.column(input), rows.count}, inputs[input].name);
  });
  Basis basis = indicators(rows, inputs);
  for (auto input = static_cast<std::uint32_t>(inputs.size()); input-- > 0;) {
    if (numbers[input].scale <= 1e-25) continue;
    basis.features.insert(basis.features.begin(), straight_line(input, numbers[input]));
    basis.terms.insert(basis.terms.begin(), numbers[input]);
  }
  return basis;
}

std::vector<double> sum_over(const Rows& rows, std::span<const Feature> features, std::size_t size,
                             const AddBlock& add_block) {
  return tbb::parallel_deterministic_reduce(
      tbb::blocked_range<std::size_t>(0, rows.count, std::max(16 * kDesignRows, rows.count / 16)),
      std::vector<double>(size),
      [&](const tbb::blocked_range<std::size_t>& range, std::vector<double> sums) {
        std::vector<float> x;
        for (std::size_t first = range.begin(); first < range.end(); first += kDesignRows) {
          const std::size_t count = std::min(kDesignRows, range.end() - first);
          x.clear();
          x.resize((features.size() + 1) * count);
          std::fill_n(x.begin(), count, 1);
          for (std::size_t j = 0; j < features.size(); ++j) {
            add(features[j], rows.slice(first, count), {&x[(j + 1) * count], count});
          }
          add_block({x.data(), features.size() + 1, count}, first, sums);
        }
        return sums;
      },
      [](std::vector<double> left, const std::vector<double>& right) {
        std::ranges::transform(left, right, left.begin(), std::plus());
        return left;
      });
}

// The frauds are few, so they are copied out, and the genuine rows are summed where they lie.
std::vector<double> class_products(const Examples& examples, std::span<const Feature> features) {
  const auto products_of = [&](const Examples& some, Label label) {
    return sum_over(some.rows(), features, triangle(features.size() + 1),
                    [&](const simd::Vectors& vectors, std::size_t first, std::span<double> sums) {
                      RowValues weights;
                      for (std::size_t i = 0; i < vectors.count; ++i) {
                        weights[i] = some.labels[first + i] == label ? some.weight(first + i) : 0;
                      }
                      simd::add_products(vectors, weights.data(), sums.data());
                    });
  };
  const Subsample frauds = take(
      examples, pick_where(examples.size(), [&](std::size_t row) { return examples.labels[row] == Label::fraud; }));
  std::vector<double> products = products_of(examples, Label::genuine);
  std::ranges::copy(products_of(frauds.examples(), Label::fraud), std::back_inserter(products));
  return products;
}

}  // namespace hanse
