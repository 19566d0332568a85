// What telling two silos apart proves about a privacy loss (Jagielski, Ullman, Oprea 2020).
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace hanse::attack {

/// How often a test said that the planted unit was there.
struct Guesses {
  std::size_t trials = 0;  // On each silo.
  std::size_t hits = 0;
  std::size_t false_alarms = 0;
};

struct Rates {
  double hit = 0;
  double false_alarm = 1;
};

/// Exact Clopper–Pearson limits. The chance that the true hit rate is lower, or the other higher, is at most `risk`.
Rates proven_rates(const Guesses& guesses, double risk);

/// No (ε, δ)-private answer with a smaller ε allows these rates.
double least_epsilon(Rates rates, double delta);
/// No ρ-zCDP answer with a smaller ρ allows these rates.
double least_rho(Rates rates);

/// One number for each trial, meant to be higher where the planted unit is present.
struct Scores {
  std::vector<double> without;
  std::vector<double> with;
};

struct Bound {
  Guesses guesses;
  double least = 0;
};

/// Chooses a threshold on the first `practice` trials of each silo and counts only the rest, so the bound is above
/// the true loss with a chance of at most `risk`.
Bound lower_bound(const Scores& scores, std::size_t practice, double risk, const std::function<double(Rates)>& loss);

}  // namespace hanse::attack
