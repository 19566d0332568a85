#include "common/learn/discriminant.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "common/learn/features.hpp"

namespace hanse {
namespace {

using Square = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Spectrum = Eigen::SelfAdjointEigenSolver<Square>;

constexpr double kNullVariance = 1e-6;   // The rounding of single-precision sums, as a share of the largest variance.
constexpr double kLeastVariance = 1e-4;  // Of one class in any direction, as a share of the pooled variance.

struct Gaussian {
  double rows = 1;
  Vector mean;
  Square covariance;
  double noise = 0;  // About the largest eigenvalue that noise alone would give the covariance.

  Gaussian(std::span<const double> upper, Eigen::Index size, double deviation) {
    Square products(size + 1, size + 1);
    auto entry = upper.begin();
    for (Eigen::Index j = 0; j <= size; ++j) {
      for (Eigen::Index k = j; k <= size; ++k) products(j, k) = products(k, j) = *entry++;
    }
    rows = std::max({products(0, 0), 3 * deviation, 1e-9});
    mean = products.col(0).tail(size) / rows;
    covariance = products.bottomRightCorner(size, size) / rows - mean * mean.transpose();
    noise = 2 * deviation * std::sqrt(size) / rows;
  }

  /// How far its own covariance can be relied on, from 0 to 1.
  double trust() const {
    return std::min(1.0, rows / (2.0 * static_cast<double>(mean.size() + 1))) / (1 + std::pow(noise / 0.2, 2));
  }
};

/// The W for which Wx has the identity as its pooled covariance, with a row of zeros for each null direction.
Square whitening_of(const Square& pooled, double noise) {
  const Spectrum spectrum(pooled);
  const Eigen::ArrayXd variances = spectrum.eigenvalues().array().max(0) + noise;
  const Vector scales = (variances > kNullVariance * std::max(variances.maxCoeff(), 1e-2)).select(variances.rsqrt(), 0);
  return scales.asDiagonal() * spectrum.eigenvectors().transpose();
}

/// The A for which the log of the class's density is (1, x)ᵀ A (1, x), up to a constant that both classes share.
Square log_density(const Gaussian& one, const Vector& mean, const Square& whitening) {
  const Eigen::Index size = mean.size();
  const Spectrum spectrum(Square(whitening * one.covariance * whitening.transpose()));
  const double trust = one.trust();
  const Eigen::ArrayXd variances = (trust * spectrum.eigenvalues().array().max(0) + 1 - trust).max(kLeastVariance);
  Square centred(size, size + 1);
  centred << -mean, Square::Identity(size, size);
  const Square standard = variances.rsqrt().matrix().asDiagonal() * (spectrum.eigenvectors().transpose() * whitening);
  const Square root = standard * centred;
  Square form = root.transpose() * root / -2;
  // A null direction has the same variance in both classes only if they are trusted alike, so it is taken out.
  const auto nulls = static_cast<double>((whitening.rowwise().squaredNorm().array() == 0).count());
  form(0, 0) -= (variances.log().sum() - nulls * std::log(std::max(1 - trust, kLeastVariance))) / 2;
  return form;
}

}  // namespace

Discriminant fit_discriminant(ModelKind kind, std::span<const Feature> features, const ClassSums& sums) {
  if (features.empty()) return {};
  const auto size = std::ssize(features);
  const std::span<const double> products = sums.products;
  const Gaussian genuine(products.first(products.size() / 2), size, sums.deviation);
  const Gaussian fraud(products.last(products.size() / 2), size, sums.deviation);
  const double rate = fraud.rows / (fraud.rows + genuine.rows / sums.genuine_rate);
  const Square whitening = whitening_of((1 - rate) * genuine.covariance + rate * fraud.covariance,
                                        std::hypot((1 - rate) * genuine.noise, rate * fraud.noise));
  const Vector own_gap = fraud.mean - genuine.mean;
  const Vector gap = sums.gaps.empty() ? own_gap : Vector(Eigen::Map<const Vector>(sums.gaps.data(), size));
  const Vector slopes = whitening.transpose() * (whitening * gap);
  if (kind == ModelKind::lda) {
    std::vector<double> theta{-slopes.dot(genuine.mean + gap / 2)};
    theta.insert(theta.end(), slopes.begin(), slopes.end());
    return {linear_scorer(features, theta), slopes.dot(gap)};
  }
  const Vector fraud_mean = genuine.mean + gap + fraud.trust() * (own_gap - gap);
  const Square form = (log_density(fraud, fraud_mean, whitening) - log_density(genuine, genuine.mean, whitening))
                          .cwiseMin(kMostValue)
                          .cwiseMax(-kMostValue);
  return {{Quadratic{{features.begin(), features.end()}, {form.data(), form.data() + form.size()}}}, slopes.dot(gap)};
}

}  // namespace hanse
