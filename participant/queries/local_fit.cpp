#include "participant/queries/local_fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include "participant/queries/sample.hpp"

namespace hanse {
namespace {

using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr std::size_t kStretchRows = 16384;
constexpr Eigen::Index kMostKeptValues = 1 << 23;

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
  Blocks(const FoldRows& fold, const Question& question, bool clipped)
      : fold_(&fold), question_(question), clipped_(clipped) {
    for (Eigen::Index values = 0; values < kMostKeptValues && rest_ < fold.table.size();) {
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

struct Objective {
  Blocks blocks;
  double penalty = 1;

  static ArrayXd predict(const Block& block, const VectorXd& theta) {
    return (1 + (-block.offsets - (block.x * theta).array()).min(700).exp()).inverse();
  }

  VectorXd gradient(const VectorXd& theta) const {
    Eigen::Vector<long double, Eigen::Dynamic> sum = (penalty * theta).cast<long double>();
    blocks.for_each([&](const Block& block) {
      const VectorXd part = block.x.transpose() * (block.weights * (predict(block, theta) - block.labels)).matrix();
      sum += part.cast<long double>();
    });
    return sum.cast<double>();
  }

  MatrixXd hessian(const VectorXd& theta) const {
    MatrixXd sum = penalty * MatrixXd::Identity(theta.size(), theta.size());
    blocks.for_each([&](const Block& block) {
      const ArrayXd p = predict(block, theta);
      const MatrixXd scaled = block.x.array().colwise() * (block.weights * p * (1 - p)).sqrt();
      sum.selfadjointView<Eigen::Lower>().rankUpdate(scaled.transpose());
    });
    return sum;
  }
};

// Newton's method. A step is halved until the loss still falls at its end, which gains at least half of what the best
// step along that line would. The loss is strongly convex, so the loop ends, and the gradient itself certifies it.
VectorXd minimise(const Objective& objective, Eigen::Index width, double tolerance) {
  VectorXd theta = VectorXd::Zero(width);
  VectorXd gradient = objective.gradient(theta);
  while (gradient.norm() > tolerance) {
    VectorXd step = -objective.hessian(theta).llt().solve(gradient);
    for (gradient = objective.gradient(theta + step); gradient.dot(step) > 0 && gradient.norm() > tolerance;
         gradient = objective.gradient(theta + step)) {
      step /= 2;
    }
    theta += step;
  }
  return theta;
}

}  // namespace

std::vector<double> solve_local_fit(const FoldRows& fold, const Question& question, bool clipped) {
  const auto& fit = std::get<LocalFit>(question.query->body);
  const Objective objective{{fold, question, clipped}, fit.penalty};
  // The rest of the tolerance is kept for rounding.
  const VectorXd theta = minimise(objective, static_cast<Eigen::Index>(fit.design.width()), fit.tolerance() / 4);
  return {theta.begin(), theta.end()};
}

}  // namespace hanse
