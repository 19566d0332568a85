#include "coordinator/report/trade_off.hpp"

#include <algorithm>
#include <map>

namespace hanse {
namespace {

Measurement mean_of(const auto& items, const auto& estimate_of) {
  Measurement mean;
  Intervals range;
  bool spread = items.size() > 1;
  for (const Metric metric : kMetrics) {
    double sum = 0;
    double count = 0;
    for (const auto& item : items) {
      const auto& [metrics, intervals] = estimate_of(item);
      if (std::isnan(metrics[metric])) continue;
      sum += metrics[metric];
      ++count;
      spread = spread || intervals;
      range.low[metric] = std::fmin(range.low[metric], (intervals ? intervals->low : metrics)[metric]);
      range.high[metric] = std::fmax(range.high[metric], (intervals ? intervals->high : metrics)[metric]);
    }
    mean.metrics[metric] = sum / count;
  }
  if (spread) mean.intervals = range;
  return mean;
}

Budget budget_of(std::vector<const RunResult*> repeats) {
  const auto pooled = [](const RunResult* run) { return run->evaluation.pooled; };
  std::ranges::sort(repeats, {}, [&](auto* run) { return std::fmax(pooled(run).metrics[kHeadline], 0); });
  const RunResult* typical = repeats[(repeats.size() - 1) / 2];
  Budget budget{.epsilon = typical->outcome.epsilon, .pooled = mean_of(repeats, pooled), .typical = typical};
  for (std::size_t bank = 0; bank < typical->evaluation.banks.size(); ++bank) {
    budget.banks.push_back(mean_of(repeats, [&](const RunResult* run) { return run->evaluation.banks.at(bank); }));
  }
  return budget;
}

}  // namespace

TradeOff::TradeOff(const Method& of) : method(of) {
  std::map<double, std::vector<const RunResult*>> repeats;
  for (const RunResult& run : method.runs) repeats[run.outcome.epsilon].push_back(&run);
  for (const auto& [epsilon, runs] : repeats) budgets.push_back(budget_of(runs));
  if (!method.baselines) return;
  pooled_score = method.baselines->pooled.pooled.metrics[kHeadline];
  alone = mean_of(method.baselines->alone, [](const Evaluation& own) { return own.pooled; });
  const auto enough =
      std::ranges::find_if(budgets, [&](auto& at) { return at.score() >= kShareToKeep * pooled_score; });
  if (enough != budgets.end()) sufficient = enough - budgets.begin();
}

std::string TradeOff::verdict() const {
  const Budget& budget = featured();
  if (!method.baselines) {
    if (std::isnan(budget.score())) return "The test rows have too few frauds to measure the model through the noise.";
    const Intervals range = budget.pooled.intervals.value_or(Intervals{});
    return fmt::format("At ε = {} the shared model's average precision is {:.3f}, with a 95% interval of {} to {}.",
                       budget.epsilon, budget.score(), display(kHeadline, range.low[kHeadline]),
                       display(kHeadline, range.high[kHeadline]));
  }
  const auto goal = fmt::format("keeps {:.0f}% of the average precision of pooling the data", 100 * kShareToKeep);
  const auto scores = fmt::format("{:.3f} against {:.3f}", budget.score(), pooled_score);
  if (sufficient) return fmt::format("ε = {} is the smallest budget tried that {}: {}.", budget.epsilon, goal, scores);
  return fmt::format("No budget tried {}. The largest, ε = {}, gives {}.", goal, budget.epsilon, scores);
}

std::string describe(const Recipe& recipe) {
  return fmt::format("{}{}{}, sharing {}, {} noise", name_of(recipe.model), recipe.self_train ? ", self-trained" : "",
                     recipe.cascade ? ", in a cascade" : "",
                     is_discriminant(recipe.model) && !recipe.cascade ? "moments" : name_of(recipe.share),
                     recipe.mechanism == Mechanism::laplace ? "Laplace" : "Gaussian");
}

Bill::Bill(std::span<const Spending> spending, double gaussian_delta) {
  const bool pure =
      std::ranges::all_of(spending, [](auto& one) { return mechanism_of(one.cost) == Mechanism::laplace; });
  delta = pure ? 0 : gaussian_delta;
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    Epsilon sum;
    Rho rho;
    for (const Spending& one : spending) {
      if (one.fold != static_cast<Fold>(fold)) continue;
      if (pure) sum = sum + std::get<Epsilon>(one.cost);
      if (!pure) rho = rho + to_rho(one.cost);
    }
    folds.at(fold) = rho.units > 0 ? epsilon_at(rho, delta) : sum.value();
  }
  epsilon = std::ranges::max(folds);
}

std::string Bill::text() const {
  return delta > 0 ? fmt::format("ε = {:.5g}, δ = {:g}", epsilon, delta) : fmt::format("ε = {:.5g}", epsilon);
}

}  // namespace hanse
