// A learner's one way to the data: it asks queries, and pays for them from its run's budget.
#pragma once

#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "common/protocol/query.hpp"

namespace hanse {

inline double total(std::span<const double> counts) { return std::reduce(counts.begin(), counts.end()); }

/// The answers to one query, in real units.
struct Estimate {
  std::vector<double> sum;
  std::vector<std::vector<double>> by_bank;  // Empty where the banks masked their answers.
  double variance = 0;                       // Of the noise in each value of the sum.

  void add(std::vector<double> bank, double bank_variance);
  double deviation() const { return std::sqrt(variance); }
};

class Source {
 public:
  virtual ~Source() = default;
  /// Fills in each query's run and sequence.
  virtual std::vector<Estimate> ask(std::vector<Query> batch) = 0;
  /// How many banks answered last.
  virtual std::size_t banks() const = 0;
  /// How many times a query's whole noise is in a sum over this fold: fewer than the banks where each adds a share.
  virtual double noises(Fold /*fold*/) const { return static_cast<double>(banks()); }
};

/// The size of a unit's contribution in both norms, since which one counts depends on the mechanism.
struct Norms {
  double l1 = 1;
  double l2 = 1;

  /// Of `count` coordinates of about this size each.
  static Norms of(double count, double size = 1) { return {count * size, std::sqrt(count) * size}; }
};

/// A query and the share of its fold's budget to spend on it.
struct Request {
  Query query;
  double share = 0;
};

/// This share of a cost, rounded down.
Cost share_of(const Cost& cost, double share);

/// What narrows or widens every query of an inquiry.
struct Scope {
  std::vector<Sieve> sieves;
  std::optional<PseudoLabels> pseudo_labels;  // For the training fold only.
  float genuine_rate = 1;                     // Undersamples.
};

/// A unit of many rows.
struct Units {
  double clip = 1;          // In rows.
  double genuine_rows = 1;  // Of a typical unit.

  /// Where the classes are summed apart, this weight lets a unit's kept genuine rows fill half of its clip.
  double genuine_weight(double rate) const { return clip > 1 ? std::min(1.0, clip / 2 / (genuine_rows * rate)) : 1; }
};

class Inquiry {
 public:
  /// Without a budget, the source's sums must be exact and unclipped.
  Inquiry(Source& source, std::optional<PerFold<Cost>> budget);

  /// No request gets more than is left, so a run cannot overspend.
  std::vector<Estimate> ask(std::vector<Request> batch);
  Estimate ask(Query query, double share);

  /// An inquiry within this one's scope and a further one. Its budget is these shares of this one's, paid at once.
  Inquiry part(double train_share, double validation_share, const Scope& scope);

  /// From now on, a sum over training rows gives each unit this many rows' clip.
  void widen_clips(const Units& units) { units_ = units; }
  const Units& units() const { return units_; }
  /// The weight of a genuine training row in a sum that keeps the classes apart.
  double genuine_weight() const { return units_.genuine_weight(scope_.genuine_rate); }

  bool is_private() const { return budget_.has_value(); }
  std::size_t banks() const { return source_->banks(); }
  /// The share of the fold's budget that is not spent.
  double left(Fold fold = Fold::train) const;
  /// The share of the training budget that a bank charges for a query at least.
  double least_share() const;
  /// The norm that a clip is measured in.
  double pick(Norms norms) const;
  /// The noise that the sum over all banks would have.
  double deviation(double share, Norms sensitivity, Fold fold = Fold::train) const;
  /// The share of the training budget that brings that noise down to `wanted`.
  double share_for(double wanted, Norms sensitivity) const;

 private:
  std::int64_t least_units() const { return is_gaussian() ? kLeastRho.units : kLeastEpsilon.units; }
  bool is_gaussian() const { return budget_ && mechanism_of(budget_->front()) == Mechanism::gaussian; }

  Source* source_;
  Units units_;
  std::optional<PerFold<Cost>> budget_;
  PerFold<std::int64_t> spent_{};
  Scope scope_;
};

}  // namespace hanse
