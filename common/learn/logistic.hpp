// Logistic regression by Newton steps on noised sums, or by one fit at each bank around a released pilot.
#pragma once

#include <vector>

#include "common/learn/plan.hpp"
#include "common/learn/scaling.hpp"

namespace hanse {

/// A fit in progress. It minimises Σ logistic loss + ridge · ‖θ‖² / 2, with the intercept outside the norm.
struct Logistic {
  std::vector<Feature> features;
  std::vector<double> theta;  // The intercept first.
  double ridge = 1;
  Sampling sampling = Sampling::mvc;
  Counts counts;
  double curvature = 1;           // Σ p(1 − p) over the training rows.
  std::vector<double> whitening;  // The row-major W for which Σ p(1 − p)(Wx)(Wx)ᵀ is about `curvature` times I.
  Loss loss = Loss::logistic;     // With the squared hinge, the fit is a linear SVM.

  Scorer scorer() const;
};

/// Starts the whitening at a shift of each feature by `centres`.
void centre(Logistic& fit, std::span<const double> centres);

/// Asks for the curvature at θ and improves the whitening with it.
void whiten(Logistic& fit, Inquiry& inquiry, double share);

/// Spends what is left of the training budget on `rounds` Newton steps. Without noise, it steps until it converges.
void descend(Logistic& fit, Inquiry& inquiry, int rounds);

/// The fit that each bank is asked for. It suits an answer that costs `share` of the budget.
Query local_fit_query(const Logistic& fit, const Inquiry& inquiry, double share);

/// The change in θ that the banks' answers to that query amount to, given each bank's noised number of frauds.
std::vector<double> combine_fits(const Logistic& fit, const Query& query, const Estimate& answer,
                                 std::span<const double> frauds_by_bank);

}  // namespace hanse
