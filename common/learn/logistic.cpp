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

constexpr double kLongestStep = 2;  // In standard deviations of the change in the log-odds.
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
  const double level = std::clamp(fit.curvature / (100 * noise + 1e-9), 0.005, 0.25);
  Selection selection = selection_of(fit, std::min(level, kept_residual(fit)));
  if (selection.importance)
    selection.importance = {.tau = selection.importance->tau / selection.importance->cap * 1.5F};
  return {.selection = selection, .body = Gradient{design_of(fit), fit.scorer(), true, level * inquiry.pick(products)}};
}

// Eigenvalues are floored at zero and raised by about the noise's own, so a direction that noise hides gets small
// steps.
void absorb_curvature(Logistic& fit, const Query& query, const Estimate& answer) {
  const Eigen::Index width = width_of(fit);
  const Matrix whitening = whitening_of(fit);
  const double rate = query.selection.rates[0];
  const double noise = answer.deviation() / rate;
  Matrix hessian = symmetric(answer.sum, width) / rate;
  const Vector one = whitening.transpose().partialPivLu().solve(Vector::Unit(width, 0));  // one · Wx = 1
  const double weight = std::max({one.dot(hessian * one), 3 * noise * one.squaredNorm(), 1e-6});
  if (noise == 0) fit.curvature = weight;
  hessian *= fit.curvature / weight;  // Undoes the clipping.
  hessian += whitening * ridge_of(fit).asDiagonal() * whitening.transpose();
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(hessian / fit.curvature);
  const Vector damped = solver.eigenvalues().array().max(0) + noise * std::sqrt(width) / weight + 1e-4;
  const Matrix improved = solver.eigenvectors() * damped.cwiseSqrt().cwiseInverse().asDiagonal() *
                          solver.eigenvectors().transpose() * whitening;
  fit.whitening.assign(improved.data(), improved.data() + improved.size());
}

/// The Newton step in whitened coordinates.
Vector newton_step(const Logistic& fit, Inquiry& inquiry, double share) {
  const Query query{.selection = selection_of(fit, kept_residual(fit)),
                    .body = Gradient{design_of(fit), fit.scorer(), false,
                                     inquiry.pick({0.4 * width_of(fit), 0.6 * std::sqrt(width_of(fit))})}};
  const Vector gradient = vector_of(inquiry.ask(query, share).sum) / query.selection.rates[0];
  const Vector step = (gradient - whitening_of(fit) * ridge_of(fit).cwiseProduct(vector_of(fit.theta))) / fit.curvature;
  return step * std::min(1.0, kLongestStep / (step.norm() + 1e-300));
}

void take(Logistic& fit, const Vector& step) {
  Eigen::Map<Vector>(fit.theta.data(), width_of(fit)) += whitening_of(fit).transpose() * step;
}

// A subsample's gradient never vanishes, so there it ends once a step is within the fit's own standard error.
void converge(Logistic& fit, Inquiry& inquiry) {
  const bool sampled = fit.sampling != Sampling::none;
  double reach = 1;
  Vector last = Vector::Zero(width_of(fit));
  for (int round = 0; round < kMostExactRounds; ++round) {
    whiten(fit, inquiry, 0);
    const Vector step = newton_step(fit, inquiry, 0);
    // A step that takes back most of the last one shows that the last overshot.
    const Vector behind = whitening_of(fit).transpose().partialPivLu().solve(last);
    reach = step.dot(behind) < -0.5 * behind.squaredNorm() ? reach / 2 : std::min(1.0, 1.5 * reach);
    take(fit, reach * step);
    last = whitening_of(fit).transpose() * (reach * step);
    if (step.squaredNorm() * fit.curvature < (sampled ? 2.0 * width_of(fit) : 1e-5)) break;
  }
}

// The validation fold's own budget pays for this.
void measure_curvature(Logistic& fit, Inquiry& inquiry) {
  const auto sums = inquiry.ask({{{.fold = Fold::validation, .body = Gradient{{}, fit.scorer(), true, 0.25}}, 0.06},
                                 {{.fold = Fold::validation, .body = Moments{}}, 0.01}});
  const double scale = (fit.counts.genuine + fit.counts.frauds) /
                       std::max({sums[1].sum[0] + sums[1].sum[1], 3 * sums[1].deviation(), 1.0});
  fit.curvature = std::clamp(scale * (sums[0].sum[0] + sums[0].deviation()), fit.curvature / 2, fit.curvature);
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
  const int whitenings = std::max(1, (rounds - 1) / 2);
  const double curvature_share = 0.25 * inquiry.left() / whitenings;
  const double gradient_share = 0.75 * inquiry.left() / rounds;
  for (int round = 0; round < rounds; ++round) {
    if (round % 2 == 0 && round / 2 < whitenings) {
      if (round > 0) measure_curvature(fit, inquiry);
      whiten(fit, inquiry, curvature_share);
    }
    // Shorter last steps average the noise of the last gradients.
    const int late = std::max(0, round - std::max(0, rounds - 3));
    take(fit, newton_step(fit, inquiry, gradient_share) / (1 + 0.5 * late));
  }
}

Query local_fit_query(const Logistic& fit, const Inquiry& inquiry, double share) {
  const auto width = static_cast<double>(width_of(fit));
  const auto banks = static_cast<double>(inquiry.banks());
  LocalFit body{.design = design_of(fit), .pilot = fit.scorer(), .clip = 0.8 * std::sqrt(width)};
  // The penalty that leaves noise of this size in the log-odds of the mean of the banks' fits.
  constexpr double kNoise = 0.5;
  const double reach = body.clip + 2 * body.tolerance();
  const double noise = inquiry.deviation(share, {reach * std::sqrt(width), reach}) * std::sqrt(width);
  body.penalty = std::max(body.least_penalty(), noise / (banks * kNoise));
  return {.selection = selection_of(fit, kept_residual(fit)), .body = std::move(body)};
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
