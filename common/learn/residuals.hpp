// Asks where a released model is wrong, and says how far to correct it.
#pragma once

#include <span>
#include <vector>

#include "common/learn/scaling.hpp"

namespace hanse {

/// The classes' residual weights in one cell. They are equal where the model is right.
struct Errors {
  double genuine = 0;
  double fraud = 0;
};

/// The change in a cell's log-odds that its errors call for, drawn toward `prior` as far as noise could explain them.
double correction(Errors errors, double variance, double prior);

/// One answer, with the noise that it can be cleared of taken out.
struct ErrorSurvey {
  struct Group {
    Errors total;
    std::vector<std::vector<Errors>> axes;  // Each axis's cells, which add up to the total.
  };
  std::vector<Group> groups;
  double variance = 0;
};

/// Sums the errors of the histogram's scorer, for `share` of the budget. Without axes, it gives the groups' totals.
ErrorSurvey survey_errors(Inquiry& inquiry, Histogram histogram, const Counts& counts, double share);

/// Takes a group for each leaf. A node's correction is its children's prior, so a faint leaf follows its neighbours.
/// Returns the share of the leaves' differences that noise does not explain.
double set_leaves(Tree& tree, const ErrorSurvey& survey, double rate);

}  // namespace hanse
