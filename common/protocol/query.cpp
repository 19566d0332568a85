// The limits on a query, and the sensitivity that follows from its parameters. docs/privacy.md has the arguments.
#include "common/protocol/query.hpp"

#include <algorithm>
#include <cmath>

#include "common/simd/kernels.hpp"

namespace hanse {
namespace {

constexpr auto kVectorSteps = static_cast<std::int64_t>(simd::kMostTerm);  // In a clip.
constexpr std::int64_t kWeightSteps = 1 << 20;

std::size_t entries(const Design& design, bool matrix) {
  return matrix ? design.width() * (design.width() + 1) / 2 : design.width();
}

std::int64_t round_up(double steps) { return static_cast<std::int64_t>(steps * (1 + 1e-12)) + 1; }

// A unit's vector is scaled to the clip, and truncating toward zero cannot lengthen it.
Shape shape(const Moments& moments, Mechanism /*mechanism*/) {
  return {2 * entries(moments.design, moments.products), {kVectorSteps}, moments.clip / kVectorSteps};
}

Shape shape(const Gradient& gradient, Mechanism /*mechanism*/) {
  return {entries(gradient.design, gradient.curvature), {kVectorSteps}, gradient.clip / kVectorSteps};
}

// A unit adds at most the clip to each axis over all groups, and at worst to one cell of it.
Shape shape(const Histogram& histogram, Mechanism mechanism) {
  const auto axes = static_cast<std::int64_t>(histogram.axes.size());
  const std::int64_t steps =
      mechanism == Mechanism::laplace ? axes * kWeightSteps : round_up(std::sqrt(axes) * kWeightSteps);
  return {histogram.groups() * histogram.group_size(), {steps}, histogram.clip / kWeightSteps};
}

// One unit moves the minimiser by clip / penalty, and each of two fits ends within tolerance / penalty of its own.
// Rounding both to the grid then adds at most one step to each coordinate of their difference.
Shape shape(const LocalFit& fit, Mechanism mechanism) {
  const double reach = (fit.clip + 2 * fit.tolerance()) / fit.penalty;
  const double root = std::sqrt(fit.design.width());
  const double l2 = kWeightSteps + root;
  return {fit.design.width(), {round_up(mechanism == Mechanism::laplace ? root * l2 : l2)}, reach / kWeightSteps};
}

void check_within(double value, double least, double most, std::string_view what) {
  if (!(value >= least && value <= most)) fail("{} is {}: it must be from {} to {}", what, value, least, most);
}

template <class Enum>
void check_known(Enum value, std::string_view what) {
  if (!is_named(value)) fail("the query's {} is unknown", what);
}

void check_scale(double value, std::string_view what) { check_within(value, 1e-6, 1e6, what); }

void check_matrix(std::span<const float> matrix, const Design& design) {
  if (matrix.empty()) return;
  check_within(design.width(), 1, kMostWidth, "the width of a transformed vector");
  if (matrix.size() != design.width() * design.width()) fail("a matrix does not match the width of its vectors");
  check_range(matrix, kMostValue, "a matrix entry");
}

void check_design(const Design& design, bool matrix, std::span<const Input> inputs) {
  check_within(design.width(), 1, matrix ? kMostWidth : kMostFeatures, "the width of a query's vectors");
  for (const Feature& feature : design.features) check(feature, inputs);
  check_matrix(design.transform, design);
}

void check_body(const Moments& moments, std::span<const Input> inputs) {
  check_design(moments.design, moments.products, inputs);
}

void check_body(const Gradient& gradient, std::span<const Input> inputs) {
  check_design(gradient.design, gradient.curvature, inputs);
  check(gradient.scorer, inputs);
  check_known(gradient.loss, "loss");
}

void check_body(const Histogram& histogram, std::span<const Input> inputs) {
  check_within(histogram.axes.size(), 1, kMostFeatures, "the number of a histogram's axes");
  check(histogram.scorer, inputs);
  check_within(histogram.parts.size(), 0, kMostFeatures, "the number of a histogram's parts");
  for (const Scorer& part : histogram.parts) check(part, inputs);
  const std::size_t columns = inputs.size() + histogram.parts.size();
  if (!histogram.tree.empty()) check(histogram.tree, columns);
  for (const Node& node : histogram.tree) {
    if (node.is_leaf()) check_within(node.value, 0, kMostGroups - 1, "a leaf's group");
  }
  for (const Axis& axis : histogram.axes) {
    if (axis.input >= columns) fail("an axis reads column {} of {}", *axis.input, columns);
    const std::size_t levels = axis.input && axis.input < inputs.size() ? inputs[*axis.input].levels.size() : 0;
    if (axis.levels != levels) fail("an axis has {} levels and its input has {}", axis.levels, levels);
    check_within(axis.edges.size(), 0, levels > 0 ? 0 : kMostEdges, "the number of an axis's edges");
    check_ascending(axis.edges, "an axis's edge");
  }
}

void check_body(const LocalFit& fit, std::span<const Input> inputs) {
  check_design(fit.design, true, inputs);
  check(fit.pilot, inputs);
  check_within(fit.penalty, fit.least_penalty(), 1e15, "the penalty of a local fit with this clip and width");
}

void check_labelling(const Selection& selection, std::span<const Input> inputs) {
  check_within(selection.sieves.size(), 0, kMostSieves, "the number of a query's sieves");
  for (const Sieve& sieve : selection.sieves) {
    check(sieve.scorer, inputs);
    check_range(sieve.cuts, kMostKnot, "a sieve's cut");
  }
  if (const auto& pseudo = selection.pseudo_labels) {
    check(pseudo->teacher, inputs);
    check_within(pseudo->fraud_from, -kMostKnot, kMostKnot, "the threshold for pseudo-labelled frauds");
    check_within(pseudo->genuine_under, -kMostKnot, pseudo->fraud_from,
                 "the threshold for pseudo-labelled genuine rows");
    check_within(pseudo->weight, 0, 1, "the weight of a pseudo-label");
  }
}

template <class Body>
void check_selection(const Selection& selection, const Body& body) {
  for (const float rate : selection.rates) check_within(rate, 0, 1, "a sampling rate");
  for (const float weight : selection.weights) check_within(weight, 0, 1e6, "a class weight");
  if (!selection.importance) return;
  if constexpr (std::is_same_v<Body, Gradient>) {
    if (body.loss != Loss::logistic) fail("optimal subsampling is for the logistic loss only");
  }
  check_scale(selection.importance->tau, "the subsampling threshold");
  check_scale(selection.importance->cap, "the cap on a vector's norm");
  if constexpr (std::is_same_v<Body, Moments>) {
    fail("moments cannot use optimal subsampling");
  } else if constexpr (std::is_same_v<Body, Histogram>) {
    if (!body.residuals || !selection.importance->metric.empty())
      fail("optimal subsampling in a histogram needs residuals, and takes no matrix");
  } else {
    check_matrix(selection.importance->metric, body.design);
  }
}

void check_measures(const Histogram& histogram, const Selection& selection, const Schema& schema) {
  if (std::ranges::none_of(histogram.axes, [](const Axis& axis) { return axis.measure.has_value(); })) return;
  if (schema.time.empty() || schema.amount.empty()) fail("a measure of the log needs a time and an amount column");
  if (selection.rates != Selection().rates || selection.weights != Selection().weights || selection.pseudo_labels ||
      !selection.sieves.empty() || histogram.residuals || !histogram.tree.empty())
    fail("a measure of the log counts every row alike");
  for (const Axis& axis : histogram.axes) {
    if (!axis.measure || axis.measure > LogMeasure::months || axis.input)
      fail("a histogram of the log needs a known measure, and no input, on every axis");
  }
}

}  // namespace

std::size_t Histogram::groups() const {
  float last = 0;
  for (const Node& node : tree) last = node.is_leaf() ? std::max(last, node.value) : last;
  return static_cast<std::size_t>(last) + 1;
}

std::size_t Histogram::group_size() const {
  std::size_t size = 0;
  for (const Axis& axis : axes) size += 2 * axis.cells();
  return size;
}

// A row's weight is at most 1 and its loss at θ = 0 is under 32, so no iterate of a descent is longer than
// √(64·rows / penalty). Each log-odds then has a rounding error under (width + 2)·2⁻⁵³·longest·‖θ‖, and moves its
// row's gradient by a quarter of that times the clip. Over all rows, that must stay within half the tolerance.
// The first term keeps the Hessian's condition number under 2³⁴, so a Newton step in doubles always descends.
double LocalFit::least_penalty() const {
  constexpr auto kRows = static_cast<double>(kMostRows);
  const double error = static_cast<double>(design.width() + 2) * 0x1p-53 * longest() * kRows * clip / 4;
  return std::max(clip * clip / 16, 64 * kRows * std::pow(error / (tolerance() / 2), 2));
}

void check(const Query& query, const Schema& schema) {
  check_known(query.purpose, "purpose");
  check_known(query.fold, "fold");
  check(query.cost);
  const std::vector<Input> inputs = schema.inputs();
  check_labelling(query.selection, inputs);
  std::visit(
      [&](const auto& body) {
        check_scale(body.clip, "the clip");
        check_body(body, inputs);
        check_selection(query.selection, body);
      },
      query.body);
  if (const auto* histogram = std::get_if<Histogram>(&query.body)) check_measures(*histogram, query.selection, schema);
  check_within(shape_of(query).size, 1, kMostValues, "the size of the answer");
}

Shape shape_of(const Query& query) {
  return std::visit([&](const auto& body) { return shape(body, mechanism_of(query.cost)); }, query.body);
}

}  // namespace hanse
