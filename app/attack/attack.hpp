// An empirical check of the gate: how well its answers tell a silo with a planted unit from one without.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/attack/bound.hpp"
#include "app/attack/probes.hpp"
#include "common/learn/plan.hpp"

namespace hanse::attack {

inline constexpr double kRisk = 0.05;  // That any bound of a whole attack is above the true loss.

struct Options {
  double epsilon = 1;             // What each answer claims.
  double delta = Recipe().delta;  // For Gaussian noise.
  std::size_t trials = 20'000;    // Counted on each silo of a case.
  std::optional<std::uint64_t> seed;

  /// Further trials, which choose the test and are not counted.
  std::size_t practice() const { return trials / 2; }
};

struct Claim {
  double claimed = 0;
  Bound bound;

  bool is_broken() const { return bound.least > claimed; }
};

struct Case {
  Probe probe;
  Unit unit = Unit::row;
  Claim epsilon;
  std::optional<Claim> rho;  // For Gaussian noise, which a ledger charges in ρ.

  Mechanism mechanism() const { return mechanism_of(probe.query.cost); }
  bool is_violation() const { return epsilon.is_broken() || (rho && rho->is_broken()); }
};

struct Outcome {
  Options options;
  std::vector<Case> cases;

  std::size_t violations() const;
  /// The share of kRisk that each bound takes.
  double risk_of_each() const;
};

struct Batch {
  std::shared_ptr<const Silo> silo;
  std::vector<Query> queries;  // Copies of one query, numbered in sequence.
  double delta = 0;
  std::optional<std::string> seed;
};

/// What is attacked. It is called from several threads.
using Target = std::function<std::vector<Answer>(const Batch&)>;

/// Answers through a new gate, whose ledger is in a temporary folder.
std::vector<Answer> ask_gate(const Batch& batch);

/// Every probe, under both mechanisms, for a row and for a customer.
Outcome run(const Options& options, const Target& target = ask_gate);

std::string to_text(const Outcome& outcome);
std::string to_page(const Outcome& outcome);

}  // namespace hanse::attack
