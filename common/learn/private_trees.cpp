#include "common/learn/private_trees.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "common/learn/features.hpp"
#include "common/learn/grower.hpp"
#include "common/learn/residuals.hpp"
#include "common/learn/tree_columns.hpp"

namespace hanse {
namespace {

// The budget is counted in axes: one column's histogram over all the leaves of a level.
constexpr double kPrecision = 26;  // Frauds for each standard deviation of an axis's noise.
constexpr double kLeastAxes = 16;
constexpr double kMostAxes = 900;
constexpr double kFraudsForAxis = 4;  // Even without noise, more trees than this allows fit the frauds' accidents.
constexpr double kLeafAxes = 4;       // Leaves are measured afresh, so a split that noise chose does no harm.
constexpr double kShapeShare = 0.15;
constexpr std::size_t kMostShapes = 8;
constexpr double kShapeRate = 0.7;
constexpr double kPatience = 0.15;  // Of the mean gain, for each level that a column waits.

double affordable_axes(const Inquiry& inquiry, const Counts& counts) {
  const double frauds = std::min(counts.frauds, counts.genuine);
  const double each = inquiry.share_for(frauds / kPrecision, {});
  const double most = std::min(kMostAxes, frauds / kFraudsForAxis);
  return inquiry.left() / std::max({each, inquiry.least_share(), inquiry.left() / most});
}

struct Effort {
  int trees = 1;
  int depth = 3;
  std::size_t width = 4;  // The columns that a level tries.
  double axis_share = 0;

  double axes_each() const { return depth * static_cast<double>(width) + kLeafAxes; }
};

// A forest's trees do not build on each other, so they are fewer and deeper.
Effort effort_for(double axes, double share, std::size_t columns, ModelKind kind) {
  Effort effort{.depth = (axes < 600 ? 3 : 4) + (kind == ModelKind::forest ? 2 : 0),
                .width = std::min(columns, static_cast<std::size_t>(std::max(4.0, std::sqrt(axes) / 2.7)))};
  const double each = effort.axes_each();
  const auto opening = static_cast<double>(columns - effort.width);
  effort.trees = std::max(1, static_cast<int>(std::lround((axes - opening) / each)));
  effort.axis_share = share / (opening + effort.trees * each);
  return effort;
}

/// The tree with each of these leaves as a group, in order, and the other leaves as one more.
Tree grouping(Tree tree, std::span<const std::uint32_t> leaves) {
  for (Node& node : tree) node.value = node.is_leaf() ? static_cast<float>(leaves.size()) : node.value;
  for (std::size_t group = 0; group < leaves.size(); ++group) tree[leaves[group]].value = static_cast<float>(group);
  return tree;
}

Bin bin_of(const Errors& errors) { return {errors.fraud - errors.genuine, errors.fraud + errors.genuine}; }

/// Gives the grower noised histograms of a model's errors, on the columns that have promised most of late.
class Surveyor : public HistogramSource {
 public:
  Surveyor(Inquiry& inquiry, const Counts& counts, TreeColumns columns, const Effort& effort)
      : inquiry_(&inquiry),
        counts_(counts),
        columns_(std::move(columns)),
        effort_(effort),
        promise_(columns_.columns.size()) {}

  bool is_spent() const { return spent_; }

  Tree correct(const Scorer& model, double rate) {
    spent_ = levels_ > 0 && inquiry_->left() < 1.5 * effort_.axes_each() * effort_.axis_share;
    if (spent_) effort_.axis_share = inquiry_->left() / effort_.axes_each();  // The last tree takes all that is left.
    model_ = &model;
    // Under little noise, the rows' own randomness is what a split must stand above.
    const double deviation = std::max(inquiry_->deviation(effort_.axis_share, {}), std::sqrt(counts_.frauds) / 2);
    growth_ = {.depth = effort_.depth, .ridge = 4 * deviation + 5, .least_weight = deviation + 3};
    Tree tree = grow(*this, {0, counts_.frauds + counts_.genuine + 2 * growth_.least_weight}, growth_);
    std::vector<std::uint32_t> leaves;
    for (std::uint32_t node = 0; node < tree.size(); ++node) {
      if (tree[node].is_leaf()) leaves.push_back(node);
    }
    const ErrorSurvey survey = ask({}, grouping(tree, leaves), kLeafAxes);
    // What is left to find after a tree that found little is faint, so fewer trees look more closely.
    if (set_leaves(tree, survey, rate) < 0.5) effort_.axis_share *= 1.25;
    return tree;
  }

  void survey(const Tree& tree, std::span<const std::uint32_t> leaves, const Visit& visit) override {
    std::vector<std::size_t> chosen(promise_.size());
    std::iota(chosen.begin(), chosen.end(), 0);
    std::ranges::stable_sort(chosen, std::greater(), [&](std::size_t column) { return promise_[column]; });
    if (levels_ > 0) chosen.resize(effort_.width);
    const double phase = std::fmod(++levels_ * std::numbers::phi, 1.0);
    const int cells = static_cast<int>(effort_.width) + (tree.size() == 1 ? 8 : 4);
    std::vector<Axis> axes(chosen.size());
    std::ranges::transform(chosen, axes.begin(), [&](std::size_t column) {
      return Axis{columns_.columns[column].index, columns_.columns[column].grid.edges(cells, phase)};
    });
    const ErrorSurvey survey = ask(axes, grouping(tree, leaves), static_cast<double>(axes.size()));
    std::vector<double> gains(axes.size());
    for (std::size_t a = 0; a < axes.size(); ++a) {
      std::vector<double> seen(axes[a].edges.size() + 1);
      for (std::size_t k = 0; k < leaves.size(); ++k) {
        std::vector<Bin> bins(axes[a].cells());
        std::ranges::transform(survey.groups[k].axes[a], bins.begin(), bin_of);
        const ColumnHistogram histogram{leaves[k], *axes[a].input, axes[a].edges, bins, bin_of(survey.groups[k].total)};
        visit(histogram);
        gains[a] += best_gain(histogram, growth_);
        for (std::size_t cell = 0; cell < seen.size(); ++cell) seen[cell] += bins[cell].weight;
      }
      columns_.columns[chosen[a]].grid.update(axes[a].edges, seen);
    }
    revise_promise(chosen, gains);
  }

 private:
  ErrorSurvey ask(std::vector<Axis> axes, Tree tree, double cost) {
    Histogram histogram{.axes = std::move(axes), .scorer = *model_, .parts = columns_.parts, .tree = std::move(tree)};
    return survey_errors(*inquiry_, std::move(histogram), counts_, cost * effort_.axis_share);
  }

  // A column's promise follows its gain beside the others', and grows while it waits, so that each gets a turn.
  void revise_promise(std::span<const std::size_t> chosen, std::span<const double> gains) {
    const double mean = std::reduce(gains.begin(), gains.end()) / static_cast<double>(gains.size()) + 1e-9;
    for (double& promise : promise_) promise += kPatience;
    for (std::size_t a = 0; a < chosen.size(); ++a) {
      double& promise = promise_[chosen[a]];
      promise = std::lerp(promise - 2 * kPatience, gains[a] / mean, levels_ == 1 ? 1 : 0.3);
    }
  }

  Inquiry* inquiry_;
  Counts counts_;
  TreeColumns columns_;
  Effort effort_;
  std::vector<double> promise_;
  bool spent_ = false;
  int levels_ = 0;  // Surveyed so far.
  const Scorer* model_ = nullptr;
  Growth growth_;
};

/// Corrects the strongest terms one after another, each cell by itself.
void reshape(Inquiry& inquiry, Additive& start, std::span<const Input> inputs, const Scaling& scaling, double share) {
  const std::vector<std::size_t> terms = strongest_terms(start, kMostShapes);
  for (const std::size_t index : terms) {
    Feature& term = start.terms[index];
    const Axis axis = axis_of(term.input, inputs, scaling);
    const ErrorSurvey survey =
        survey_errors(inquiry, {{axis}, {start}}, scaling.counts, share / static_cast<double>(terms.size()));
    const double overall = correction(survey.groups[0].total, survey.variance * static_cast<double>(axis.cells()), 0);
    for (std::size_t k = 0; const Errors& errors : survey.groups[0].axes[0]) {
      (k < term.values.size() ? term.values[k] : term.missing) +=
          static_cast<float>(kShapeRate * correction(errors, survey.variance, overall));
      ++k;
    }
  }
}

/// The start plus the trees, with only the columns that they read, since a bank scores every row.
Scorer combined(const Additive& start, std::vector<Tree> trees, std::size_t inputs, std::span<const Scorer> parts) {
  std::vector<std::uint32_t> used;
  for (const Tree& tree : trees) {
    for (const Node& node : tree) {
      if (!node.is_leaf()) used.push_back(node.column);
    }
  }
  std::ranges::sort(used);
  used.erase(std::ranges::unique(used).begin(), used.end());
  for (Tree& tree : trees) {
    for (Node& node : tree)
      node.column = node.is_leaf() ? 0 : std::ranges::lower_bound(used, node.column) - used.begin();
  }
  Trees kept{.trees = std::move(trees)};
  for (const std::uint32_t column : used) {
    column < inputs ? kept.inputs.push_back(column) : kept.parts.push_back(parts[column - inputs]);
  }
  return {Sum{0, {1, 1}, {{start}, {std::move(kept)}}}};
}

}  // namespace

double share_for_trees(const Inquiry& inquiry, const Counts& counts) {
  const double axes = affordable_axes(inquiry, counts);
  return axes < kLeastAxes ? 0 : std::clamp(0.1 * std::log2(axes) - 0.05, 0.3, 0.85);
}

Scorer add_trees(Inquiry& inquiry, ModelKind kind, std::span<const Input> inputs, const Scaling& scaling,
                 Additive start) {
  reshape(inquiry, start, inputs, scaling, kShapeShare * inquiry.left());
  const double axes = affordable_axes(inquiry, scaling.counts);
  TreeColumns columns =
      choose_columns(inputs, scaling, start, static_cast<std::size_t>(std::clamp(axes / 3, 9.0, 60.0)));
  const std::vector<Scorer> parts = columns.parts;
  const Effort effort = effort_for(axes, inquiry.left(), columns.columns.size(), kind);

  Surveyor surveyor(inquiry, scaling.counts, std::move(columns), effort);
  const bool forest = kind == ModelKind::forest;
  const double rate = forest ? 1.0 / effort.trees : std::min(1.0, 1.6 / std::pow(effort.trees, 0.25));
  std::vector<Tree> trees;
  Scorer model{start};
  while (std::ssize(trees) < effort.trees && !surveyor.is_spent()) {
    trees.push_back(surveyor.correct(model, rate));
    if (!forest) model = combined(start, trees, inputs.size(), parts);
  }
  return combined(start, trees, inputs.size(), parts);
}

}  // namespace hanse
