#include "participant/local/design.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>

namespace hanse {
namespace {

constexpr double kNumberRidge = 0.01;  // Only enough to keep separable classes and duplicate columns finite.
constexpr std::size_t kMostIndicators = 200;

Term standardise(std::span<const float> column, const std::string& name) {
  const auto known = std::ranges::find_if(column, [](float value) { return !std::isnan(value); });
  if (known == column.end()) return {.scale = 0};
  const double origin = *known;
  std::size_t count = 0;
  double sum = 0;
  double squares = 0;
  for (const float value : column) {
    if (std::isnan(value)) continue;
    ++count;
    sum += value - origin;
    squares += (value - origin) * (value - origin);
  }
  const double mean = sum / static_cast<double>(count);
  return {name, origin + mean, std::sqrt(std::max(0.0, squares / static_cast<double>(count) - mean * mean)),
          kNumberRidge};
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

PlainDesign plain_design(const Rows& rows, std::span<const Input> inputs) {
  std::vector<Term> numbers(inputs.size());
  std::vector<std::vector<std::size_t>> counts(inputs.size());
  tbb::parallel_for(std::size_t{0}, inputs.size(), [&](std::size_t input) {
    const std::span column(rows.column(input), rows.count);
    counts[input].resize(inputs[input].levels.size());
    if (counts[input].empty()) {
      numbers[input] = standardise(column, inputs[input].name);
    } else {
      for (const float level : column) ++counts[input][static_cast<std::uint32_t>(level)];
    }
  });
  std::vector<std::size_t> commonest(kMostIndicators + 1);
  for (const auto& levels : counts) commonest.insert(commonest.end(), levels.begin(), levels.end());
  std::ranges::sort(commonest, std::greater());
  PlainDesign design;
  for (std::uint32_t input = 0; input < inputs.size(); ++input) {
    if (counts[input].empty() && numbers[input].scale > 1e-25) {
      design.features.push_back(straight_line(input, numbers[input]));
      design.terms.push_back(numbers[input]);
    }
    for (std::size_t level = 0; level < counts[input].size(); ++level) {
      if (counts[input][level] <= commonest[kMostIndicators] || counts[input][level] == rows.count) continue;
      design.features.push_back({input, {}, std::vector<float>(counts[input].size())});
      design.features.back().values[level] = 1;
      design.terms.push_back({inputs[input].name + "=" + inputs[input].levels[level]});
    }
  }
  return design;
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

void add_products(const simd::Vectors& vectors, const RowValues& weights, std::span<double> sums) {
  RowValues factors;
  for (std::size_t j = 0; j < vectors.width; sums = sums.subspan(vectors.width - j++)) {
    simd::multiply(vectors.coordinate(j), weights.data(), factors.data());
    simd::add_weighted({vectors.coordinate(j).data(), vectors.width - j, vectors.count}, factors.data(), sums.data());
  }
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
                      add_products(vectors, weights, sums);
                    });
  };
  const Subsample frauds = take(
      examples, pick_where(examples.size(), [&](std::size_t row) { return examples.labels[row] == Label::fraud; }));
  std::vector<double> products = products_of(examples, Label::genuine);
  std::ranges::copy(products_of(frauds.examples(), Label::fraud), std::back_inserter(products));
  return products;
}

}  // namespace hanse
