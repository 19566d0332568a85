#include "participant/local/linear.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>

#include "common/base/stop.hpp"

namespace hanse {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

constexpr int kMostPasses = 200;
constexpr double kEnough = 0.003;  // The squared length of the last step, in standard errors.

struct Derivatives {
  Vector downhill;
  Matrix curvature;
};

/// With `spread`, the matrix is V = Σ (weight · residual)² xxᵀ, and there is no ridge.
Derivatives derivatives(const LinearProblem& problem, const Vector& theta, bool spread = false) {
  const Examples& examples = problem.examples;
  const std::size_t width = theta.size();
  const std::vector<float> row(theta.begin(), theta.end());
  const auto add_block = [&](const simd::Vectors& vectors, std::size_t first, std::span<double> sums) {
    RowValues log_odds, p, residuals, curvatures;
    simd::transform(row, vectors, log_odds.data());
    for (std::size_t i = 0; i < vectors.count && !problem.offsets.empty(); ++i)
      log_odds[i] += problem.offsets[first + i];
    probabilities({log_odds.data(), vectors.count}, p);
    const bool hinge = problem.loss == Loss::squared_hinge;
    for (std::size_t i = 0; i < vectors.count; ++i) {
      const auto label = static_cast<int>(examples.labels[first + i]);
      const float weight = examples.weight(first + i) * static_cast<float>(label >= 0);
      const auto sign = static_cast<float>(2 * label - 1);
      const float excess = (kHingeMargin - sign * log_odds[i]) / 4;
      const float chance = p[i] + 1e-14F;  // Keeps products clear of subnormal numbers, which are slow.
      curvatures[i] = weight * (hinge ? static_cast<float>(excess > 0) / 4 : chance * (1 - chance));
      residuals[i] = hinge ? 4 * curvatures[i] * sign * excess : weight * (static_cast<float>(label) - chance);
    }
    if (spread) simd::multiply({residuals.data(), vectors.count}, residuals.data(), curvatures.data());
    simd::add_weighted(vectors, residuals.data(), sums.data());
    simd::add_products(vectors, curvatures.data(), &sums[width]);
  };
  const auto sums = sum_over(examples.rows(), problem.basis->features, width + triangle(width), add_block);
  Derivatives at{Eigen::Map<const Vector>(sums.data(), width), Matrix(width, width)};
  const double* entry = &sums[width];
  for (std::size_t j = 0; j < width; ++j) {
    for (std::size_t k = j; k < width; ++k) at.curvature(j, k) = at.curvature(k, j) = *entry++;
    if (spread) continue;
    const double ridge = j > 0 ? problem.stiffness * problem.basis->terms[j - 1].ridge : 0;
    at.downhill[j] -= ridge * theta[j];
    at.curvature(j, j) += ridge + 1e-7 * at.curvature(j, j) + 1e-9;  // More than rounding can take away.
  }
  return at;
}

Matrix inverse_of(const Matrix& matrix) { return matrix.ldlt().solve(Matrix::Identity(matrix.rows(), matrix.rows())); }

double shift_to_true_rate(const Examples& examples, std::span<const float> log_odds) {
  const Basis none;
  return fit_linear({.examples = examples, .basis = &none, .offsets = log_odds}).theta[0];
}

}  // namespace

LinearFit fit_linear(const LinearProblem& problem, std::span<const double> start) {
  Vector theta = Vector::Zero(problem.basis->width());
  std::ranges::copy(start, theta.begin());
  if (start.empty() && problem.offsets.empty() && problem.loss == Loss::logistic) {
    const auto [genuine, frauds] = problem.examples.totals();
    theta[0] = std::log(frauds / genuine);
  }
  Derivatives at = derivatives(problem, theta);
  double reach = 1;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    stop_if_asked();
    const Vector step = at.curvature.ldlt().solve(at.downhill);
    const double length = step.dot(at.downhill);
    if (length <= kEnough) {
      theta += step;
      break;
    }
    // The loss is convex, so its slope at the end of a step shows whether the step went well past the lowest point.
    Derivatives next = derivatives(problem, theta + reach * step);
    if (const double slope = step.dot(next.downhill); slope >= -0.1 * length) {
      theta += reach * step;
      at = std::move(next);
      reach = std::min(1.0, 3 * reach);
    } else {
      reach *= std::clamp(length / (length - slope), 0.2, 0.6);
    }
  }
  const Matrix inverse = inverse_of(at.curvature);
  return {{theta.begin(), theta.end()}, {inverse.data(), inverse.data() + inverse.size()}};
}

std::vector<Coefficient> coefficients_of(const LinearProblem& problem, const LinearFit& fit) {
  const auto width = std::ssize(fit.theta);
  const Vector theta = Eigen::Map<const Vector>(fit.theta.data(), width);
  const Matrix inverse = Eigen::Map<const Matrix>(fit.inverse_curvature.data(), width, width);
  const Matrix middle = problem.examples.weights.empty() ? Matrix() : derivatives(problem, theta, true).curvature;
  const auto coefficient = [&](std::string name, const Vector& combination) {
    const Vector image = inverse * combination;
    const double variance = middle.size() > 0 ? image.dot(middle * image) : image.dot(combination);
    return Coefficient{std::move(name), combination.dot(theta), std::sqrt(std::max(variance, 0.0))};
  };
  std::vector<Coefficient> coefficients(1);
  Vector intercept = Vector::Unit(width, 0);
  for (Eigen::Index j = 1; j < width; ++j) {
    const Term& term = problem.basis->terms[j - 1];
    intercept[j] = -term.centre / term.scale;
    coefficients.push_back(coefficient(term.name, Vector::Unit(width, j) / term.scale));
  }
  coefficients[0] = coefficient("(intercept)", intercept);
  return coefficients;
}

Rescaling platt_scaling(const Scorer& scorer, const Examples& examples) {
  const std::array scores{scores_of(scorer, examples.rows())};
  const Examples scored{scores, examples.labels, examples.weights};
  const Basis basis = plain_basis(scored.rows(), std::array{Input{}});
  const std::vector<double> theta = fit_linear({.examples = scored, .basis = &basis, .stiffness = 10}).theta;
  if (theta.size() < 2 || theta[1] <= 0) return {1, shift_to_true_rate(examples, scores[0])};
  const double slope = theta[1] / basis.terms[0].scale;
  return {slope, theta[0] - slope * basis.terms[0].centre};
}

Scorer at_true_rate(Scorer scorer, const Examples& examples) {
  const double shift = shift_to_true_rate(examples, scores_of(scorer, examples.rows()));
  return rescaled(std::move(scorer), 1, shift);
}

}  // namespace hanse
