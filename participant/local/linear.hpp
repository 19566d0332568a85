// Logistic regression and the linear SVM on weighted rows, solved to their optimum by damped Newton steps.
// It is made for speed: it sums in floats and stops within a fraction of a standard error, so it can serve no query.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/protocol/query.hpp"
#include "participant/local/design.hpp"

namespace hanse {

struct LinearProblem {
  Examples examples;
  const Basis* basis = nullptr;
  Loss loss = Loss::logistic;
  double stiffness = 1;            // Multiplies each term's ridge.
  std::span<const float> offsets;  // Added to the rows' log-odds, if there are any.
};

struct LinearFit {
  std::vector<double> theta;              // The intercept first.
  std::vector<double> inverse_curvature;  // M⁻¹, row by row.
};

/// Minimises Σ weight · loss + Σ ridge · θ² / 2, from `start` or else from the flat model.
LinearFit fit_linear(const LinearProblem& problem, std::span<const double> start = {});

/// In the units of the data.
struct Coefficient {
  std::string name;
  double value = 0;
  double standard_error = 0;
};

/// Of a logistic fit. With weights the errors are those of the subsample, from M⁻¹VM⁻¹, and otherwise from M⁻¹.
std::vector<Coefficient> coefficients_of(const LinearProblem& problem, const LinearFit& fit);

struct Rescaling {
  double slope = 1;
  double shift = 0;

  Scorer operator()(Scorer scorer) const { return rescaled(std::move(scorer), slope, shift); }
};

/// The line through the scorer's output that best gives these rows' log-odds. It keeps their order.
Rescaling platt_scaling(const Scorer& scorer, const Examples& examples);

/// The scorer shifted so that it expects as many frauds among these rows as there are.
Scorer at_true_rate(Scorer scorer, const Examples& examples);

}  // namespace hanse
