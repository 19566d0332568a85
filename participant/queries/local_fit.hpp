// Solves a LocalFit query at the bank. Its sensitivity rests on this solver, which therefore shares nothing with
// local/linear.hpp: it works in doubles, has no limit on its steps, and stops only on the gradient's norm.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "participant/queries/sums.hpp"

namespace hanse {

/// The minimiser, to within the fit's tolerance over its penalty. Where `clipped`, each unit's loss is made
/// Lipschitz with the fit's clip.
std::vector<double> solve_local_fit(const FoldRows& fold, const Question& question, bool clipped);

/// A fit's coefficients in whole steps of its answer.
std::vector<double> on_grid(std::vector<double> theta, const Query& query);

/// Some rows' part of the gradient of a clipped fit's loss at `theta`, and then of the lower triangle of its Hessian,
/// in fixed point. The parts of a silo of kMostRows rows add up without overflow.
ExactSum derivatives(const FoldRows& fold, const Question& question, std::span<const double> theta);

/// Newton's method over rows that are elsewhere. It asks for one pass at a time, so that many fits can share each.
class RemoteFit {
 public:
  explicit RemoteFit(const Query& query);

  /// Where the derivatives are wanted next.
  const std::vector<double>& point() const { return point_; }
  /// Takes the sum of every part's derivatives(). Once point() is the minimiser, gives what bounded_sums() would.
  std::optional<ExactSum> advance(const ExactSum& derivatives);

 private:
  const Query* query_;
  std::vector<double> point_, step_;
};

}  // namespace hanse
