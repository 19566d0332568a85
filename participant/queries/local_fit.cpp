#include "participant/queries/local_fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>

#include "participant/queries/sample.hpp"

namespace hanse {
namespace {

using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr std::size_t kStretchRows = 16384;
constexpr Eigen::Index kMostKeptValues = 1 << 23;

// A unit adds at most the clip to an entry of the gradient, and its square to one of the Hessian. In steps of this
// share of either, kMostRows units stay within 2⁶¹. A part's rounding is half a step, so a million parts are together
// off by under 2⁻¹⁵ of the clip an entry: at kMostWidth, less than the tolerance and the least penalty leave room for.
constexpr double kFixedPoint = 0x1p-34;

/// Some rows' part of the loss. Each row's entries are fixed before the fit, from that row's unit alone.
struct Block {
  MatrixXd x;  // A row for each row.
  ArrayXd weights, offsets, labels;
};

// A weight of 1 / chance would make a rare row's loss steep. The fit keeps the weight and moves the row's log-odds by
// the log of the ratio of the two labels' chances, which is what selecting on the label does (Fithian, Hastie 2014).
void subsample(Block& block, const Selection& selection, Sample& sample, const simd::Vectors& vectors) {
  const float* gains = selection.importance ? sample.gains(*selection.importance, vectors).data() : nullptr;
  for (Eigen::Index i = 0; i < block.offsets.size(); ++i) {
    std::array<double, 2> chances{selection.rates[0], selection.rates[1]};
    if (gains != nullptr) {
      chances[0] *= std::min(1.0, gains[i] * probability(block.offsets[i]));
      chances[1] *= std::min(1.0, gains[i] * probability(-block.offsets[i]));
    }
    if (!(sample.coin(i) < chances[sample.label(i)])) block.weights[i] = 0;
    block.offsets[i] += std::log((chances[1] + 1e-300) / (chances[0] + 1e-300));
  }
}

// A row's loss is Lipschitz with its weight times ‖x‖, and a unit's with the sum over its rows.
void clip(Block& block, const LocalFit& fit, const Sample& sample) {
  ArrayXd norms = block.x.rowwise().norm();
  block.x.array().colwise() *= fit.longest() / norms.max(fit.longest());
  norms = norms.min(fit.longest()) * block.weights;
  for (std::size_t i = 0, end = 0; i < sample.size(); i = end) {
    end = sample.unit_end(i);
    const double steepness = norms.segment(i, end - i).sum() * (1 + 1e-6);
    block.weights.segment(i, end - i) *= fit.clip / std::max(steepness, fit.clip);
  }
}

Block block_of(const LocalFit& fit, const Selection& selection, Sample& sample, bool clipped) {
  const simd::Vectors vectors = sample.vectors(fit.design);
  const auto rows = static_cast<Eigen::Index>(sample.size());
  Block block{Eigen::Map<const Eigen::MatrixXf>(vectors.values, rows, vectors.width).cast<double>(), ArrayXd(rows),
              Eigen::Map<const Eigen::ArrayXf>(sample.log_odds().data(), rows).cast<double>(), ArrayXd(rows)};
  for (Eigen::Index i = 0; i < rows; ++i) {
    block.labels[i] = sample.label(i);
    block.weights[i] = std::min(1.0F, Sample::weights_of(selection)[sample.standing(i)]);
  }
  subsample(block, selection, sample, vectors);
  block.offsets = block.offsets.min(kMostPilot).max(-kMostPilot);
  if (clipped) clip(block, fit, sample);
  std::vector<Eigen::Index> kept;
  for (Eigen::Index i = 0; i < rows; ++i) {
    if (block.weights[i] > 0) kept.push_back(i);
  }
  return {block.x(kept, Eigen::all), block.weights(kept), block.offsets(kept), block.labels(kept)};
}

/// Keeps the first blocks in memory, and draws the rest again for each pass. The same coins give the same rows.
class Blocks {
 public:
  Blocks(const FoldRows& fold, const Question& question, bool clipped, Eigen::Index most_kept_values)
      : fold_(&fold), question_(question), clipped_(clipped) {
    for (Eigen::Index values = 0; values < most_kept_values && rest_ < fold.table.size();) {
      rest_ = draw(rest_, [&](Block block) { values += kept_.emplace_back(std::move(block)).x.size(); });
    }
  }

  void for_each(const std::function<void(const Block&)>& visit) const {
    for (const Block& block : kept_) visit(block);
    for (std::size_t first = rest_; first < fold_->table.size();) first = draw(first, visit);
  }

 private:
  /// Draws one stretch, and returns where the next begins.
  std::size_t draw(std::size_t first, const std::function<void(Block)>& take) const {
    const auto& fit = std::get<LocalFit>(question_.query->body);
    const Selection& selection = question_.query->selection;
    const std::size_t end = unit_boundary(fold_->table, first + kStretchRows);
    sample_.draw({fold_, first, end - first}, selection, &fit.pilot, question_.coin_key,
                 [&] { take(block_of(fit, selection, sample_, clipped_)); });
    return end;
  }

  const FoldRows* fold_;
  Question question_;
  bool clipped_;
  mutable Sample sample_;
  std::vector<Block> kept_;
  std::size_t rest_ = 0;
};

using LongVector = Eigen::Vector<long double, Eigen::Dynamic>;

ArrayXd predict(const Block& block, const VectorXd& theta) {
  return (1 + (-block.offsets - (block.x * theta).array()).min(700).exp()).inverse();
}

void add_gradient(const Block& block, const ArrayXd& p, LongVector& sum) {
  const VectorXd part = block.x.transpose() * (block.weights * (p - block.labels)).matrix();
  sum += part.cast<long double>();
}

void add_hessian(const Block& block, const ArrayXd& p, MatrixXd& lower) {
  const MatrixXd scaled = block.x.array().colwise() * (block.weights * p * (1 - p)).sqrt();
  lower.selfadjointView<Eigen::Lower>().rankUpdate(scaled.transpose());
}

Eigen::Map<VectorXd> as_vector(std::vector<double>& values) { return {values.data(), std::ssize(values)}; }

// One move of Newton's method, from the loss's derivatives at `theta`, where `step` led. True at the minimiser.
// A step is halved until the objective still falls at its end, which gains at least half of what the best step along
// that line would. The objective is strongly convex, so the moves end, and the gradient itself certifies it.
bool descend(const LocalFit& fit, Eigen::Map<VectorXd> theta, Eigen::Map<VectorXd> step, const LongVector& of_loss,
             const std::function<void(MatrixXd&)>& add_curvature) {
  const VectorXd gradient = (of_loss + (fit.penalty * theta).cast<long double>()).cast<double>();
  if (!(gradient.norm() > fit.tolerance() / 4)) return true;  // The rest of the tolerance is kept for rounding.
  if (gradient.dot(step) > 0) {
    step /= 2;
    theta -= step;
    return false;
  }
  MatrixXd hessian = fit.penalty * MatrixXd::Identity(theta.size(), theta.size());
  add_curvature(hessian);
  step = -hessian.llt().solve(gradient);
  theta += step;
  return false;
}

}  // namespace

std::vector<double> solve_local_fit(const FoldRows& fold, const Question& question, bool clipped) {
  const auto& fit = std::get<LocalFit>(question.query->body);
  const Blocks blocks(fold, question, clipped, kMostKeptValues);
  std::vector<double> point(fit.design.width()), step(point);
  for (bool done = false; !done;) {
    const VectorXd theta = as_vector(point);
    LongVector gradient = LongVector::Zero(theta.size());
    blocks.for_each([&](const Block& block) { add_gradient(block, predict(block, theta), gradient); });
    done = descend(fit, as_vector(point), as_vector(step), gradient, [&](MatrixXd& hessian) {
      blocks.for_each([&](const Block& block) { add_hessian(block, predict(block, theta), hessian); });
    });
  }
  return point;
}

std::vector<double> on_grid(std::vector<double> theta, const Query& query) {
  const double step = shape_of(query).step;
  for (double& coefficient : theta) coefficient = std::round(coefficient / step);
  return theta;
}

ExactSum derivatives(const FoldRows& fold, const Question& question, std::span<const double> theta) {
  const VectorXd point = Eigen::Map<const VectorXd>(theta.data(), std::ssize(theta));
  LongVector gradient = LongVector::Zero(point.size());
  MatrixXd hessian = MatrixXd::Zero(point.size(), point.size());
  Blocks(fold, question, true, 0).for_each([&](const Block& block) {
    const ArrayXd p = predict(block, point);
    add_gradient(block, p, gradient);
    add_hessian(block, p, hessian);
  });
  const double clip = std::get<LocalFit>(question.query->body).clip;
  ExactSum sum;
  for (const long double entry : gradient) sum.values.push_back(std::llround(entry / (kFixedPoint * clip)));
  for (Eigen::Index row = 0; row < point.size(); ++row) {
    for (Eigen::Index column = 0; column <= row; ++column)
      sum.values.push_back(std::llround(hessian(row, column) / (kFixedPoint * clip * clip)));
  }
  return sum;
}

RemoteFit::RemoteFit(const Query& query) : query_(&query), point_(shape_of(query).size), step_(point_) {}

std::optional<ExactSum> RemoteFit::advance(const ExactSum& derivatives) {
  const auto& fit = std::get<LocalFit>(query_->body);
  std::size_t next = 0;
  const auto take = [&] { return static_cast<double>(derivatives.values.at(next++)) * kFixedPoint * fit.clip; };
  LongVector gradient(point_.size());
  for (long double& entry : gradient) entry = take();
  const bool done = descend(fit, as_vector(point_), as_vector(step_), gradient, [&](MatrixXd& hessian) {
    for (Eigen::Index row = 0; row < hessian.rows(); ++row) {
      for (Eigen::Index column = 0; column <= row; ++column) hessian(row, column) += take() * fit.clip;
    }
  });
  if (!done) return std::nullopt;
  const std::vector<double> steps = on_grid(point_, *query_);
  return ExactSum{{steps.begin(), steps.end()}};
}

}  // namespace hanse
