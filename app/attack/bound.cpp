#include "app/attack/bound.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <cmath>
#include <span>

namespace hanse::attack {
namespace {

constexpr std::size_t kThresholds = 100;

Guesses guess(std::span<const double> without, std::span<const double> with, double threshold) {
  const auto alarms = [&](std::span<const double> scores) -> std::size_t {
    return std::ranges::count_if(scores, [&](double score) { return score >= threshold; });
  };
  return {with.size(), alarms(with), alarms(without)};
}

double divergence(double p, double q) { return p * std::log(p / q) + (1 - p) * std::log((1 - p) / (1 - q)); }

}  // namespace

Rates proven_rates(const Guesses& guesses, double risk) {
  using Binomial = boost::math::binomial_distribution<double>;
  return {Binomial::find_lower_bound_on_p(guesses.trials, guesses.hits, risk / 2),
          Binomial::find_upper_bound_on_p(guesses.trials, guesses.false_alarms, risk / 2)};
}

// The definition of privacy, applied to the event "present" and to the event "absent".
double least_epsilon(Rates rates, double delta) {
  return std::log(
      std::max({1.0, (rates.hit - delta) / rates.false_alarm, (1 - rates.false_alarm - delta) / (1 - rates.hit)}));
}

// ρ bounds the Kullback–Leibler divergence of the answers in both directions, and a guess made from them has no more.
double least_rho(Rates rates) {
  if (rates.hit <= rates.false_alarm) return 0;
  return std::max(divergence(rates.hit, rates.false_alarm), divergence(rates.false_alarm, rates.hit));
}

Bound lower_bound(const Scores& scores, std::size_t practice, double risk, const std::function<double(Rates)>& loss) {
  const std::span without(scores.without);
  const std::span with(scores.with);
  std::vector<double> seen(with.begin(), with.begin() + practice);
  seen.insert(seen.end(), without.begin(), without.begin() + practice);
  std::ranges::sort(seen);
  double threshold = seen[practice];
  double best = 0;
  for (std::size_t step = 1; step < kThresholds; ++step) {
    const double candidate = seen[seen.size() * step / kThresholds];
    const double proven = loss(proven_rates(guess(without.first(practice), with.first(practice), candidate), risk));
    if (proven <= best) continue;
    best = proven;
    threshold = candidate;
  }
  const Guesses counted = guess(without.subspan(practice), with.subspan(practice), threshold);
  return {counted, loss(proven_rates(counted, risk))};
}

}  // namespace hanse::attack
