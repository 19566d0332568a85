#include "participant/queries/tally.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hanse {
namespace {

// Covers the rounding of a norm of kMostFeatures floats, which is under 2⁻¹² of it, and of the products after it.
constexpr double kMargin = 1 - 0x1p-10;

/// The steps for each real unit of a contribution with this norm. One that is not finite counts for nothing.
double steps_per_unit(double norm, const Bound& bound) {
  return std::isfinite(norm) ? kMargin * bound.clip / (bound.step * std::max(norm, bound.clip)) : 0;
}

/// Weighted vectors x, or their products xxᵀ, bound for one block of the sums.
struct Terms {
  simd::Vectors vectors;
  bool products = false;
  std::span<const float> weights;
  bool by_class = false;

  std::size_t entries() const { return products ? vectors.width * (vectors.width + 1) / 2 : vectors.width; }
};

// Of the upper triangle of xxᵀ, the L1 norm is (‖x‖₁² + ‖x‖₂²) / 2 and the L2 norm is at most ‖x‖₂².
double row_norm(const Sample& sample, std::size_t i, bool products, Mechanism mechanism) {
  const double l1 = sample.l1()[i];
  const double squares = sample.l2_squared()[i];
  if (mechanism == Mechanism::laplace) return products ? (l1 * l1 + squares) / 2 : l1;
  return products ? squares : std::sqrt(squares);
}

void add_block(const Terms& terms, const float* factors, bool truncated, double* sums) {
  const auto add = truncated ? simd::add_truncated : simd::add_weighted;
  const simd::Vectors& vectors = terms.vectors;
  if (!terms.products) return add(vectors, factors, sums);
  thread_local std::vector<float> scaled;
  scaled.resize(vectors.count);
  for (std::size_t j = 0; j < vectors.width; sums += vectors.width - j++) {
    simd::multiply(vectors.coordinate(j), factors, scaled.data());
    add({vectors.coordinate(j).data(), vectors.width - j, vectors.count}, scaled.data(), sums);
  }
}

// Where a unit is one row, its norm is known before its entries are, so clipping is one factor a row.
void add_rows(const Terms& terms, const Sample& sample, const Tally& tally) {
  thread_local std::vector<float> factors;
  const std::size_t count = sample.size();
  factors.assign(terms.by_class ? 2 * count : count, 0);
  for (std::size_t i = 0; i < count; ++i) {
    double factor = terms.weights[i];
    if (const auto& bound = tally.bound) {
      factor *= steps_per_unit(std::abs(factor) * row_norm(sample, i, terms.products, bound->mechanism), *bound);
    }
    factors[terms.by_class ? sample.label(i) * count + i : i] = static_cast<float>(factor);
  }
  for (std::size_t block = 0; block * count < factors.size(); ++block) {
    add_block(terms, &factors[block * count], tally.bound.has_value(), &tally.sums[block * terms.entries()]);
  }
}

void add_groups(const Terms& terms, const Sample& sample, const Tally& tally) {
  const std::size_t width = terms.vectors.width;
  std::vector<double> unit(tally.sums.size());
  std::vector<double> x(width);
  for (std::size_t i = 0; i < sample.size();) {
    std::ranges::fill(unit, 0);
    for (const std::size_t end = sample.unit_end(i); i < end; ++i) {
      for (std::size_t j = 0; j < width; ++j) x[j] = terms.vectors.coordinate(j)[i];
      double* entry = &unit[terms.by_class ? sample.label(i) * terms.entries() : 0];
      for (std::size_t j = 0; j < (terms.products ? width : 1); ++j) {
        const double factor = terms.weights[i] * (terms.products ? x[j] : 1);
        for (std::size_t k = j; k < width; ++k) *entry++ += factor * x[k];
      }
    }
    const bool l1 = tally.bound->mechanism == Mechanism::laplace;
    double norm = 0;
    for (const double entry : unit) norm += l1 ? std::abs(entry) : entry * entry;
    const double scale = steps_per_unit(l1 ? norm : std::sqrt(norm), *tally.bound);
    for (std::size_t j = 0; scale > 0 && j < unit.size(); ++j) tally.sums[j] += std::trunc(unit[j] * scale);
  }
}

void add(const Terms& terms, const Sample& sample, const Tally& tally) {
  (tally.bound && sample.has_groups() ? add_groups : add_rows)(terms, sample, tally);
}

std::span<float> class_weights(Sample::Weights by_class, const Sample& sample) {
  thread_local std::vector<float> weights;
  weights.resize(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i) weights[i] = by_class[sample.standing(i)];
  return weights;
}

// Scales one unit's weights to add up to at most the clip, in whole steps.
void clip_unit(std::span<float> weights, const Bound& bound) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  // The rounding here is far under one step, so the truncated weights cannot add up to a step too many.
  const double scale = bound.clip / std::max(total, bound.clip) / bound.step;
  for (float& weight : weights) weight = static_cast<float>(static_cast<std::int32_t>(weight * scale));
}

std::span<float> clipped_weights(Sample::Weights by_class, const Sample& sample, const Bound& bound) {
  if (!sample.has_groups()) {
    for (float& weight : by_class) clip_unit({&weight, 1}, bound);
    return class_weights(by_class, sample);
  }
  const std::span<float> weights = class_weights(by_class, sample);
  for (std::size_t i = 0, end = 0; i < sample.size(); i = end) {
    end = sample.unit_end(i);
    clip_unit(weights.subspan(i, end - i), bound);
  }
  return weights;
}

/// Writes the place in the sums of each row on this axis, whose cells start at `first`.
void find_places(const Axis& axis, std::int32_t first, Sample& sample, std::span<const std::int32_t> labels,
                 std::int32_t* places) {
  const std::span<const float> values = axis.input ? sample.column(*axis.input) : sample.log_odds();
  if (axis.levels > 0) {
    std::ranges::transform(values, places, [](float level) { return static_cast<std::int32_t>(level); });
  } else {
    simd::find_cells(axis.edges, values, places);
  }
  const auto cells = static_cast<std::int32_t>(axis.cells());
  for (std::size_t i = 0; i < labels.size(); ++i) places[i] += first + (labels[i] != 0 ? cells : 0);
}

}  // namespace

void tally(const Moments& moments, const Selection& selection, Sample& sample, const Tally& tally) {
  add({sample.vectors(moments.design), moments.products, class_weights(Sample::weights_of(selection), sample), true},
      sample, tally);
}

void tally(const Gradient& gradient, const Selection& selection, Sample& sample, const Tally& tally) {
  const simd::Vectors vectors = sample.vectors(gradient.design);
  const std::span<float> weights = class_weights(Sample::weights_of(selection), sample);
  thread_local std::vector<float> errors;  // |y − p|, without the cancellation of 1 − p.
  const std::span<const float> log_odds = sample.log_odds();
  errors.resize(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i) errors[i] = static_cast<float>(1 - 2 * sample.label(i)) * log_odds[i];
  const bool hinge = gradient.loss == Loss::squared_hinge;
  if (hinge) {
    for (float& error : errors) error = std::max(0.0F, (kHingeMargin + error) / 4);
  } else {
    probabilities(errors, errors);
  }
  const float* gains = selection.importance ? sample.gains(*selection.importance, vectors).data() : nullptr;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const int label = sample.label(i);
    float residual = gradient.curvature ? errors[i] * (1 - errors[i]) : errors[i];
    if (hinge && gradient.curvature) residual = errors[i] > 0 ? 0.25F : 0;
    if (gains != nullptr) {
      const float chance = std::clamp(residual * gains[i], 1e-30F, 1.0F);
      residual *= static_cast<float>(sample.coin(i) < selection.rates[label] * chance) / chance;
    }
    weights[i] *= residual * static_cast<float>(gradient.curvature ? 1 : 2 * label - 1);
  }
  add({vectors, gradient.curvature, weights}, sample, tally);
}

void tally(const Histogram& histogram, const Selection& selection, Sample& sample, const Tally& tally) {
  const std::span<const float> weights = tally.bound
                                             ? clipped_weights(Sample::weights_of(selection), sample, *tally.bound)
                                             : class_weights(Sample::weights_of(selection), sample);
  // Adding to a cell waits for the last addition to it, so each row goes through several axes before the next row.
  constexpr std::size_t kTogether = 8;
  const std::size_t count = sample.size();
  thread_local std::vector<std::int32_t> buffer;
  buffer.resize((kTogether + 1) * count);
  const std::span labels(buffer.data(), count);
  std::int32_t* places = buffer.data() + count;
  for (std::size_t i = 0; i < count; ++i) labels[i] = sample.label(i);
  std::int32_t first = 0;
  for (std::size_t done = 0; done < histogram.axes.size(); done += kTogether) {
    const std::size_t axes = std::min(kTogether, histogram.axes.size() - done);
    for (std::size_t a = 0; a < axes; ++a) {
      find_places(histogram.axes[done + a], first, sample, labels, places + a * count);
      first += static_cast<std::int32_t>(2 * histogram.axes[done + a].cells());
    }
    for (std::size_t i = 0; i < count; ++i) {
      const double weight = weights[i];
      for (std::size_t a = 0; a < axes; ++a) tally.sums[places[a * count + i]] += weight;
    }
  }
}

}  // namespace hanse
