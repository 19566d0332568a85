// The linear SVM with the squared hinge loss, fitted by the same Newton steps as logistic regression.
#pragma once

#include "common/learn/logistic.hpp"

namespace hanse {

/// The ridge at which the objective is scikit-learn's LinearSVC with C = 1 and a free intercept.
inline constexpr double kSvmRidge = 0.125;

/// Turns a logistic fit into the start of an SVM: the same direction, at the slope and shift with the least hinge loss.
void switch_to_hinge(Logistic& fit, Inquiry& inquiry, double share);

/// Rough log-odds, for Platt scaling to start from: the genuine rows' margin is near the fraud rate.
Scorer rough_log_odds(const Logistic& svm);

}  // namespace hanse
