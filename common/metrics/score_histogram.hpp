// Noised counts of each class by score, which is all that a bank releases about a model's accuracy.
#pragma once

#include <vector>

namespace hanse {

struct ScoreHistogram {
  /// Ascending log-odds. Cell i holds edges[i - 1] <= log-odds < edges[i]. The model's threshold is an edge.
  std::vector<double> edges;
  std::vector<double> genuine;  // One more than the edges. Noise can make a count negative.
  std::vector<double> fraud;
  double variance = 0;  // Of the noise in each count, which is independent between counts.
};

}  // namespace hanse
