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
  const double scale = bound.steps_per_weight(std::accumulate(weights.begin(), weights.end(), 0.0));
  for (float& weight : weights) weight = static_cast<float>(static_cast<std::int32_t>(weight * scale));
}

/// Each row's log-odds against its own label.
std::span<float> wrongness(Sample& sample) {
  thread_local std::vector<float> against;
  const std::span<const float> log_odds = sample.log_odds();
  against.resize(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i)
    against[i] = static_cast<float>(1 - 2 * sample.label(i)) * log_odds[i];
  return against;
}

/// The inverse of a row's chance under optimal subsampling if its coin lets it stay, and otherwise zero.
float stand_in(const Sample& sample, std::size_t i, const Selection& selection, float importance) {
  const float chance = std::clamp(importance, 1e-30F, 1.0F);
  return static_cast<float>(sample.coin(i) < selection.rates[sample.label(i)] * chance) / chance;
}

void weigh_by_residuals(std::span<float> weights, const Selection& selection, Sample& sample) {
  const std::span<float> errors = wrongness(sample);
  probabilities(errors, errors);
  const std::optional<Importance>& importance = selection.importance;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    float odds = errors[i] / std::max(errors[i], 1 - errors[i]);
    if (importance) odds *= stand_in(sample, i, selection, errors[i] * importance->cap / importance->tau);
    weights[i] *= odds;
  }
}

std::span<float> cell_weights(const Histogram& histogram, const Selection& selection, Sample& sample,
                              const std::optional<Bound>& bound) {
  Sample::Weights by_class = Sample::weights_of(selection);
  if (bound && !sample.has_groups() && !histogram.residuals) {
    for (float& weight : by_class) clip_unit({&weight, 1}, *bound);
    return class_weights(by_class, sample);
  }
  const std::span<float> weights = class_weights(by_class, sample);
  if (histogram.residuals) weigh_by_residuals(weights, selection, sample);
  for (std::size_t i = 0, end = 0; bound && i < sample.size(); i = end) {
    end = sample.unit_end(i);
    clip_unit(weights.subspan(i, end - i), *bound);
  }
  return weights;
}

/// A histogram's columns in one sample. A part is scored when it is first read.
class Columns {
 public:
  Columns(const Histogram& histogram, Sample& sample)
      : histogram_(&histogram), sample_(&sample), parts_(histogram.parts.size()) {}

  std::span<const float> operator[](std::optional<std::uint32_t> column) {
    if (!column) return sample_->log_odds();
    if (*column < sample_->inputs()) return sample_->column(*column);
    const std::size_t part = *column - sample_->inputs();
    if (parts_[part].empty()) {
      parts_[part].resize(sample_->size());
      score(histogram_->parts[part], sample_->rows(), parts_[part]);
    }
    return parts_[part];
  }

  /// Writes where each row's group begins in the sums.
  void find_groups(std::span<std::int32_t> starts) {
    const Tree& tree = histogram_->tree;
    if (tree.empty()) return std::fill(starts.begin(), starts.end(), 0);
    std::vector<const float*> columns(sample_->inputs() + parts_.size());
    for (const Node& node : tree) {
      if (!node.is_leaf()) columns[node.column] = (*this)[node.column].data();
    }
    std::vector<float> groups(starts.size());
    hanse::add(tree, columns, groups);
    const auto size = static_cast<std::int32_t>(histogram_->group_size());
    std::ranges::transform(groups, starts.begin(),
                           [&](float group) { return static_cast<std::int32_t>(group) * size; });
  }

 private:
  const Histogram* histogram_;
  Sample* sample_;
  std::vector<std::vector<float>> parts_;
};

/// Writes the place in its group's sums of each row on this axis, whose cells start at `first`.
void find_places(const Axis& axis, std::int32_t first, std::span<const float> values,
                 std::span<const std::int32_t> labels, std::int32_t* places) {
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
  const std::span<float> errors = wrongness(sample);  // Becomes |y − p|, without the cancellation of 1 − p.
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
    if (gains != nullptr) residual *= stand_in(sample, i, selection, residual * gains[i]);
    weights[i] *= residual * static_cast<float>(gradient.curvature ? 1 : 2 * label - 1);
  }
  add({vectors, gradient.curvature, weights}, sample, tally);
}

void tally(const Histogram& histogram, const Selection& selection, Sample& sample, const Tally& tally) {
  const std::span<const float> weights = cell_weights(histogram, selection, sample, tally.bound);
  // Adding to a cell waits for the last addition to it, so each row goes through several axes before the next row.
  constexpr std::size_t kTogether = 8;
  const std::size_t count = sample.size();
  thread_local std::vector<std::int32_t> buffer;
  buffer.resize((kTogether + 2) * count);
  const std::span labels(buffer.data(), count);
  const std::span starts(buffer.data() + count, count);
  std::int32_t* places = buffer.data() + 2 * count;
  Columns columns(histogram, sample);
  columns.find_groups(starts);
  for (std::size_t i = 0; i < count; ++i) labels[i] = sample.label(i);
  std::int32_t first = 0;
  for (std::size_t done = 0; done < histogram.axes.size(); done += kTogether) {
    const std::size_t axes = std::min(kTogether, histogram.axes.size() - done);
    for (std::size_t a = 0; a < axes; ++a) {
      const Axis& axis = histogram.axes[done + a];
      find_places(axis, first, columns[axis.input], labels, places + a * count);
      first += static_cast<std::int32_t>(2 * axis.cells());
    }
    for (std::size_t i = 0; i < count; ++i) {
      const double weight = weights[i];
      for (std::size_t a = 0; a < axes; ++a) tally.sums[starts[i] + places[a * count + i]] += weight;
    }
  }
}

}  // namespace hanse
