#include "common/learn/residuals.hpp"

#include <algorithm>
#include <numeric>

namespace hanse {
namespace {

// Most genuine rows weigh far less than the clip. Raising the odds by this factor lifts them above the noise.
constexpr double kEmphasis = 3;
constexpr double kInheritance = 0.7;
constexpr double kCustomerEmphasis = 2;  // A customer's rows share one clip.

/// The nearest counts that are not negative and add up to `sum`. Cells that hold only noise mostly become empty.
std::vector<double> project(std::span<const double> counts, double sum) {
  std::vector<double> projected(counts.begin(), counts.end());
  std::ranges::sort(projected, std::greater());
  double kept = 0;
  double level = projected.front();
  for (std::size_t k = 0; k < projected.size(); ++k) {
    kept += projected[k];
    if (const double lowered = (kept - sum) / static_cast<double>(k + 1); lowered < projected[k]) level = lowered;
  }
  std::ranges::transform(counts, projected.begin(), [&](double count) { return std::max(0.0, count - level); });
  return projected;
}

// Every axis holds the same rows, so their totals are measures of one number.
ErrorSurvey::Group reconcile(std::span<const Axis> axes, std::span<const double> counts, double emphasis) {
  if (!axes.front().input) return {{std::max(0.0, counts[0] / emphasis), std::max(0.0, counts[2])}};
  Errors sum;
  double precision = 0;
  for (auto rest = counts; const Axis& axis : axes) {
    const auto cells = static_cast<double>(axis.cells());
    sum.genuine += total(rest.first(axis.cells())) / cells;
    sum.fraud += total(rest.subspan(axis.cells(), axis.cells())) / cells;
    precision += 1 / cells;
    rest = rest.subspan(2 * axis.cells());
  }
  sum = {std::max(0.0, sum.genuine / precision), std::max(0.0, sum.fraud / precision)};
  ErrorSurvey::Group group{.total = {sum.genuine / emphasis, sum.fraud}};
  for (const Axis& axis : axes) {
    const std::vector<double> genuine = project(counts.first(axis.cells()), sum.genuine);
    const std::vector<double> fraud = project(counts.subspan(axis.cells(), axis.cells()), sum.fraud);
    std::vector<Errors>& cells = group.axes.emplace_back(axis.cells());
    for (std::size_t k = 0; k < cells.size(); ++k) cells[k] = {genuine[k] / emphasis, fraud[k]};
    counts = counts.subspan(2 * axis.cells());
  }
  return group;
}

/// The square of the errors' departure from `prior`, in standard deviations.
double surprise(Errors errors, double variance, double prior) {
  const double odds = std::exp(prior);
  const double noise =
      variance * (1 + std::pow(odds / kEmphasis, 2)) + 0.6 * odds * (errors.fraud + errors.genuine) + 1;
  return std::pow(errors.fraud - odds * errors.genuine, 2) / noise;
}

}  // namespace

double correction(Errors errors, double variance, double prior) {
  const double pad = 0.7 * std::sqrt(variance) + 2;
  const double tilt = std::exp(prior / 2);
  const double change = std::log((errors.fraud / tilt + pad) / (errors.genuine * tilt + pad));
  const double evidence = std::pow(surprise(errors, variance, prior) / 2.5, 2);
  return std::clamp(prior + change * evidence / (evidence + 1), -4.0, 4.0);
}

ErrorSurvey survey_errors(Inquiry& inquiry, Histogram histogram, const Counts& counts, double share) {
  const double emphasis = inquiry.units().clip > 1 ? kCustomerEmphasis : kEmphasis;
  histogram.scorer = rescaled(std::move(histogram.scorer), 1, std::log(emphasis));
  histogram.residuals = true;
  if (histogram.axes.empty()) histogram.axes.emplace_back();  // All rows are in its first cell.
  const Importance importance{.tau = static_cast<float>(std::clamp(counts.frauds / 2e4, 0.02, 0.25))};
  const Estimate answer = inquiry.ask({.selection = {.importance = importance}, .body = histogram}, share);
  ErrorSurvey survey{.variance = answer.variance};
  const std::size_t size = histogram.group_size();
  for (std::size_t first = 0; first < answer.sum.size(); first += size)
    survey.groups.push_back(reconcile(histogram.axes, std::span(answer.sum).subspan(first, size), emphasis));
  return survey;
}

double set_leaves(Tree& tree, const ErrorSurvey& survey, double rate) {
  struct Subtree {
    Errors errors;
    double variance = 0;
    double prior = 0;
  };
  std::vector<Subtree> subtrees(tree.size());
  auto group = static_cast<std::size_t>(std::ranges::count_if(tree, &Node::is_leaf));
  for (std::size_t k = tree.size(); k-- > 0;) {
    const Subtree& left = subtrees[tree[k].left];
    const Subtree& right = subtrees[tree[k].is_leaf() ? 0 : tree[k].left + 1];
    subtrees[k] = tree[k].is_leaf()
                      ? Subtree{survey.groups[--group].total, survey.variance}
                      : Subtree{{left.errors.genuine + right.errors.genuine, left.errors.fraud + right.errors.fraud},
                                left.variance + right.variance};
  }
  const double overall = correction(subtrees[0].errors, subtrees[0].variance, 0);
  double surprises = 1e-9;
  for (const ErrorSurvey::Group& leaf : std::span(survey.groups).first((tree.size() + 1) / 2))
    surprises += surprise(leaf.total, survey.variance, overall);
  const double trust = std::max(0.0, 1 - static_cast<double>(tree.size() + 1) / 2 / surprises);
  for (std::size_t k = 0; k < tree.size(); ++k) {
    const double value = correction(subtrees[k].errors, subtrees[k].variance, subtrees[k].prior);
    if (tree[k].is_leaf()) {
      tree[k].value = static_cast<float>(rate * std::lerp(overall, value, trust));
    } else {
      subtrees[tree[k].left].prior = subtrees[tree[k].left + 1].prior = (k == 0 ? 1 : kInheritance) * value;
    }
  }
  return trust;
}

}  // namespace hanse
