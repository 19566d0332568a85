#include "common/learn/logistic.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <algorithm>
#include <numeric>

#include "common/learn/features.hpp"

namespace hanse {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::VectorXd;
using Lu = Eigen::PartialPivLU<Matrix>;  // Each further type of solver takes seconds to compile.

constexpr double kLongestStep = 2;  // In standard deviations of the change in the log-odds.
// Most genuine rows lie just outside the margin, where the curvature does not see them, and a longer step lets them in.
constexpr double kLongestNoisedHingeStep = 0.15;
constexpr int kMostExactRounds = 50;

Eigen::Index width_of(const Logistic& fit) { return static_cast<Eigen::Index>(fit.theta.size()); }

Eigen::Map<const Matrix> whitening_of(const Logistic& fit) {
  return {fit.whitening.data(), width_of(fit), width_of(fit)};
}

Vector vector_of(const std::vector<double>& values) {
  return Eigen::Map<const Vector>(values.data(), static_cast<Eigen::Index>(values.size()));
}

std::vector<float> floats_of(const Matrix& matrix) {
  const Matrix bounded = matrix.cwiseMin(kMostValue).cwiseMax(-kMostValue);
  return {bounded.data(), bounded.data() + bounded.size()};
}

Design design_of(const Logistic& fit) { return {fit.features, floats_of(whitening_of(fit))}; }

Vector ridge_of(const Logistic& fit) {
  Vector ridge = Vector::Constant(width_of(fit), fit.ridge);
  ridge[0] = 0;
  return ridge;
}

// A whitened vector's L2 norm is about √width. Rows with a residual above `residual` all stay, and a row that stands in
// for others weighs as one with that residual, which is under the clip.
Selection selection_of(const Logistic& fit, double residual) {
  if (fit.loss == Loss::squared_hinge) return {.sieves = {{fit.scorer(), {-kHingeMargin, -kMostKnot}}}};
  if (fit.sampling == Sampling::none) return {};
  if (fit.sampling == Sampling::uniform) {  // As many rows as optimal subsampling keeps, or at least 10,000.
    const double rows = std::max(1e4, fit.curvature / residual + fit.counts.frauds);
    const auto rate = static_cast<float>(std::min(1.0, rows / (fit.counts.frauds + fit.counts.genuine)));
    return {.rates = {rate, rate}};
  }
  const double norm = std::sqrt(width_of(fit));
  Importance importance{.tau = static_cast<float>(residual * norm), .cap = static_cast<float>(1.5 * norm)};
  if (fit.sampling == Sampling::mmse) {  // M⁻¹x is Wᵀ(Wx), up to a factor.
    importance.metric = floats_of(whitening_of(fit).transpose() * (norm / whitening_of(fit).norm()));
  }
  return {.importance = importance};
}

// Few frauds leave time to keep more genuine rows.
double kept_residual(const Logistic& fit) { return std::clamp(fit.curvature / 2e4, 0.005, 0.12); }

Matrix symmetric(const std::vector<double>& upper, Eigen::Index width) {
  Matrix matrix(width, width);
  auto entry = upper.begin();
  for (Eigen::Index j = 0; j < width; ++j) {
    for (Eigen::Index k = j; k < width; ++k) matrix(j, k) = matrix(k, j) = *entry++;
  }
  return matrix;
}

// Clipping p(1 − p) low lets the many genuine rows near the frauds give the matrix its shape, with far less noise
// than the few rows of full weight would. The level rises to the true quarter as the noise falls.
Query curvature_query(const Logistic& fit, const Inquiry& inquiry, double share) {
  const auto width = static_cast<double>(width_of(fit));
  const Norms products{std::pow(0.7 * width, 2) / 2 + 1, width};
  const double noise = inquiry.deviation(share, products) * std::sqrt(width);
  const double level = std::clamp(fit.curvature / (100 * noise + 1e-9), 0.02, 0.25);
  Selection selection = selection_of(fit, std::min(level, kept_residual(fit)));
  if (selection.importance)
    selection.importance = {.tau = selection.importance->tau / selection.importance->cap * 1.5F};
  return {.selection = selection,
          .body = Gradient{design_of(fit), fit.scorer(), true, level * inquiry.pick(products), fit.loss}};
}

// Eigenvalues are floored at zero and raised by about the noise's own, so a direction that noise hides gets small
// steps.
void absorb_curvature(Logistic& fit, const Query& query, const Estimate& answer) {
  const Eigen::Index width = width_of(fit);
  const Matrix whitening = whitening_of(fit);
  const double rate = query.selection.rates[0];
  const double noise = answer.deviation() / rate;
  Matrix hessian = symmetric(answer.sum, width) / rate;
  const Vector one = Lu(Matrix(whitening.transpose())).solve(Vector::Unit(width, 0));  // one · Wx = 1
  const double weight = std::max({one.dot(hessian * one), 3 * noise * one.squaredNorm(), 1e-6});
  if (noise == 0) fit.curvature = weight;
  hessian *= fit.curvature / weight;  // Undoes the clipping.
  hessian += whitening * ridge_of(fit).asDiagonal() * whitening.transpose();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(Eigen::MatrixXd(hessian / fit.curvature));
  const Vector damped = solver.eigenvalues().array().max(0) + noise * std::sqrt(width) / weight + 1e-4;
  const Matrix improved = solver.eigenvectors() * damped.cwiseSqrt().cwiseInverse().asDiagonal() *
                          solver.eigenvectors().transpose() * whitening;
  fit.whitening.assign(improved.data(), improved.data() + improved.size());
}

/// The objective's downhill gradient at one θ, in the features' own coordinates.
struct Slope {
  Vector theta;
  Vector gradient;
  double variance = 0;  // Of the noise in each whitened coordinate.
};

Slope ask_slope(const Logistic& fit, Inquiry& inquiry, double share) {
  const auto width = static_cast<double>(width_of(fit));
  const Query query{.selection = selection_of(fit, kept_residual(fit)),
                    .body = Gradient{design_of(fit), fit.scorer(), false,
                                     inquiry.pick({0.35 * width, 0.6 * std::sqrt(width)}), fit.loss}};
  const Estimate answer = inquiry.ask(query, share);
  const double rate = query.selection.rates[0];
  const Vector theta = vector_of(fit.theta);
  return {theta, Lu(Matrix(whitening_of(fit))).solve(vector_of(answer.sum) / rate) - ridge_of(fit).cwiseProduct(theta),
          answer.variance / (rate * rate)};
}

// Clipping distorts a released curvature, most of all toward the frauds. How the gradient changed over each earlier
// step shows the true curvature along it, so BFGS updates correct the matrix, as far as they stand above the noise.
Matrix corrected_curvature(const Logistic& fit, std::span<const Slope> slopes) {
  Matrix curvature = Matrix::Identity(width_of(fit), width_of(fit));
  const Lu unwhiten(Matrix(whitening_of(fit).transpose()));
  for (std::size_t k = 1; k < slopes.size(); ++k) {
    const Vector step = unwhiten.solve(slopes[k].theta - slopes[k - 1].theta);
    const Vector expected = curvature * step;
    const double bend = step.dot(expected);
    if (bend < 1e-12) continue;
    Vector surprise = whitening_of(fit) * (slopes[k - 1].gradient - slopes[k].gradient) / fit.curvature - expected;
    const double noise =
        (slopes[k - 1].variance + slopes[k].variance) * static_cast<double>(step.size()) / std::pow(fit.curvature, 2);
    surprise *= std::max(0.0, 1 - noise / (surprise.squaredNorm() + 1e-300));
    // Powell's damping keeps the matrix positive definite.
    if (const double lost = -step.dot(surprise) / bend; lost > 0.6) surprise *= 0.6 / lost;
    const Vector change = expected + surprise;
    curvature += change * change.transpose() / step.dot(change) - expected * expected.transpose() / bend;
  }
  return curvature;
}

/// Moves θ by `reach` of the Newton step from the last slope. Returns the whole step's length.
double newton_step(Logistic& fit, std::span<const Slope> slopes, double reach) {
  const Vector gradient = whitening_of(fit) * slopes.back().gradient / fit.curvature;
  const Vector step = corrected_curvature(fit, slopes).ldlt().solve(gradient);
  const double length = std::sqrt(std::max(step.dot(gradient), 1e-300));
  const double longest =
      fit.loss == Loss::squared_hinge && slopes.back().variance > 0 ? kLongestNoisedHingeStep : kLongestStep;
  Eigen::Map<Vector>(fit.theta.data(), width_of(fit)) +=
      whitening_of(fit).transpose() * step * reach * std::min(1.0, longest / length);
  return length;
}

// A subsample's gradient never vanishes, so there it ends once a step is within the fit's own standard error.
void converge(Logistic& fit, Inquiry& inquiry) {
  const double enough = fit.sampling == Sampling::none ? 1e-5 : 2.0 * static_cast<double>(width_of(fit));
  double reach = 1;
  std::vector<Slope> slopes;
  for (int round = 0; round < kMostExactRounds; ++round) {
    whiten(fit, inquiry, 0);
    slopes.push_back(ask_slope(fit, inquiry, 0));
    if (round > 0) {  // A slope that points back as steeply as the last pointed on shows that the step overshot.
      const Vector step = slopes[round].theta - slopes[round - 1].theta;
      const bool overshot = step.dot(slopes[round].gradient) < -0.5 * step.dot(slopes[round - 1].gradient);
      reach = overshot ? reach / 2 : std::min(1.0, 1.5 * reach);
    }
    if (std::pow(newton_step(fit, {&slopes.back(), 1}, reach), 2) * fit.curvature < enough) break;
  }
}

}  // namespace

Scorer Logistic::scorer() const { return linear_scorer(features, theta); }

void centre(Logistic& fit, std::span<const double> centres) {
  Matrix whitening = Matrix::Identity(width_of(fit), width_of(fit));
  for (Eigen::Index j = 1; j < width_of(fit); ++j) whitening(j, 0) = -centres[j - 1];
  fit.whitening.assign(whitening.data(), whitening.data() + whitening.size());
}

void whiten(Logistic& fit, Inquiry& inquiry, double share) {
  const Query query = curvature_query(fit, inquiry, share);
  absorb_curvature(fit, query, inquiry.ask(query, share));
}

void descend(Logistic& fit, Inquiry& inquiry, int rounds) {
  if (!inquiry.is_private()) return converge(fit, inquiry);
  whiten(fit, inquiry, 0.2 * inquiry.left());
  const double gradient_share = inquiry.left() / rounds;
  std::vector<Slope> slopes;
  for (int round = 0; round < rounds; ++round) {
    // Shorter last steps average the noise of the last gradients.
    const int late = std::max(0, round - std::max(0, rounds - 3));
    slopes.push_back(ask_slope(fit, inquiry, gradient_share));
    newton_step(fit, slopes, 1 / (1 + 0.5 * late));
  }
}

Query local_fit_query(const Logistic& fit, const Inquiry& inquiry, double share) {
  const auto width = static_cast<double>(width_of(fit));
  const auto banks = static_cast<double>(inquiry.banks());
  LocalFit body{.design = design_of(fit), .pilot = fit.scorer(), .clip = 1.5 * std::sqrt(width)};
  // The penalty that leaves noise of this size in the log-odds of the mean of the banks' fits.
  constexpr double kNoise = 0.4;
  const double reach = body.clip + 2 * body.tolerance();
  const double noise = inquiry.deviation(share, {reach * std::sqrt(width), reach}) * std::sqrt(width);
  body.penalty = std::max(body.least_penalty(), noise / (banks * kNoise));
  // One fit has no later rounds to average its subsample's error away, so it keeps more rows.
  return {.selection = selection_of(fit, kept_residual(fit) / 4), .body = std::move(body)};
}

// Near the pilot a bank's fit is its gradient over its curvature plus the penalty. So those are its weight, and the
// total is divided by the curvature alone, as far as the noise allows.
std::vector<double> combine_fits(const Logistic& fit, const Query& query, const Estimate& answer,
                                 std::span<const double> frauds_by_bank) {
  const double penalty = std::get<LocalFit>(query.body).penalty;
  const double curvature = fit.curvature * query.selection.rates[0];
  const std::size_t banks = answer.by_bank.size();
  std::vector<double> shares(banks, 1);
  for (std::size_t bank = 0; frauds_by_bank.size() == banks && bank < banks; ++bank) {
    shares[bank] = std::max(frauds_by_bank[bank], 0.0) + std::sqrt(fit.counts.variance) + 1e-9;
  }
  const double total = std::reduce(shares.begin(), shares.end());
  Vector step = Vector::Zero(width_of(fit));
  double noise = 0;
  for (std::size_t bank = 0; bank < banks; ++bank) {
    const double weight = shares[bank] / total + penalty / curvature;
    step += weight * vector_of(answer.by_bank[bank]);
    noise += weight * weight * answer.variance / static_cast<double>(banks) * static_cast<double>(step.size());
  }
  const double signal = std::max(step.squaredNorm() - noise, 0.1 * noise) + 1e-12;
  const Vector change = whitening_of(fit).transpose() * step * (signal / (signal + noise));
  return {change.begin(), change.end()};
}

}  // namespace hanse
