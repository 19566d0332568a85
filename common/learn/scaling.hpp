// Finds how many rows there are and where each number's values lie, from noised histograms and with no bounds given.
#pragma once

#include <vector>

#include "common/learn/inquiry.hpp"

namespace hanse {

/// Where one number's values lie.
struct Ruler {
  double centre = 0;
  double spread = 1;
  std::vector<float> knots;    // Dense among the genuine rows, and reaching far into both tails, where frauds are.
  std::vector<float> edges;    // Cell k holds knot k. Zero, where it is common, has a cell to itself.
  std::vector<double> shares;  // Of the genuine rows in each cell.
};

struct Counts {
  double genuine = 1;
  double frauds = 1;
  double variance = 0;  // Of the noise in each.

  double rate() const { return frauds / (genuine + frauds); }
};

struct Scaling {
  Counts counts;
  std::vector<double> frauds_by_bank;
  std::vector<Ruler> rulers;  // One for each input. A category's is unused.
  Units units;
};

/// The counts alone, with no rulers.
Scaling count_classes(Inquiry& inquiry, double share);

/// How far the frauds stand above the noise, were `share` of the budget spent on one count for each of `inputs`.
/// It decides how much a run can afford to learn.
double strength(const Inquiry& inquiry, double share, const Counts& counts, std::size_t inputs);

/// Spends what the noise calls for, seldom more than `usual_share` of the budget and at most 2.4 times that. It widens
/// the inquiry's clips to fit the unit.
Scaling learn_scaling(Inquiry& inquiry, std::span<const Input> inputs, double usual_share, Unit unit = Unit::row);

}  // namespace hanse
