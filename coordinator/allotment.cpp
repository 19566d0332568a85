#include "coordinator/allotment.hpp"

#include <algorithm>

#include "common/learn/federated.hpp"

namespace hanse {
namespace {

constexpr std::size_t kTrain = 0;
constexpr std::size_t kValidation = 1;
constexpr std::size_t kTest = 2;

Cost whole_budget(double epsilon, const Recipe& recipe) {
  if (!(epsilon >= kLeastRunEpsilon)) fail("epsilon is {}: a run needs at least {}", epsilon, kLeastRunEpsilon);
  if (recipe.mechanism == Mechanism::laplace) return to_epsilon(epsilon);
  return std::min(rho_within(to_epsilon(epsilon), recipe.delta), Rho{Rho::kUnitsInOne * std::lround(kMostEpsilon)});
}

Cost less(const Cost& cost, const Cost& part) {
  return std::visit([&]<class T>(T amount) { return Cost(amount - std::get<T>(part)); }, cost);
}

}  // namespace

Allotment allot(const Sweep& sweep) {
  const Plan& plan = sweep.plan;
  const std::size_t count = plan.epsilons.size() * plan.repeats;
  if (count < 1 || count > kMostRuns) fail("the sweep has {} runs: it must have 1 to {}", count, kMostRuns);
  const bool federation = sweep.origin == Origin::federation;
  const bool derives = federation && releases_once(plan.recipe) && plan.recipe.mechanism == Mechanism::laplace;
  const auto largest = std::ranges::max_element(plan.epsilons);
  Allotment allotment;
  if (federation && count > 1) {
    // It comes out of the smallest budget, so that every model has the guarantee that it states.
    const Cost share =
        share_of(whole_budget(std::ranges::min(plan.epsilons), plan.recipe), groundwork_share(plan.recipe));
    allotment.groundwork = {share, share_of(share, releases_once(plan.recipe) ? 0.5 : 0), share_of(share, 0)};
  }
  for (const double epsilon : plan.epsilons) {
    const Cost whole = whole_budget(epsilon, plan.recipe);
    PerFold<Cost> budget{whole, whole, share_of(whole, federation ? 1 : 0)};
    for (std::size_t fold = 0; allotment.groundwork && fold < budget.size(); ++fold) {
      budget[fold] = less(budget[fold], (*allotment.groundwork)[fold]);
    }
    if (derives && plan.epsilons.size() > 1) {
      // The other folds must not cost more than the one release does, or deriving would save nothing.
      const Cost most = share_of(to_epsilon(*largest), 0.75 / static_cast<double>(plan.epsilons.size()));
      for (const std::size_t fold : {kValidation, kTest}) budget[fold] = std::min(budget[fold], most);
    }
    for (std::uint32_t repeat = 0; repeat < plan.repeats; ++repeat) {
      const std::size_t before =
          derives ? (largest - plan.epsilons.begin()) * plan.repeats + repeat : allotment.runs.size();
      allotment.runs.push_back({epsilon, repeat, budget, static_cast<std::uint32_t>(before + 1)});
    }
  }
  return allotment;
}

Offer offer_for(const Sweep& sweep) {
  check_private(sweep.plan.recipe);
  require_private_behaviours(sweep.schema);
  if (sweep.schema.inputs().empty() || sweep.schema.inputs().size() >= kMostFeatures) {
    fail("the schema gives {} inputs: it must give 1 to {}", sweep.schema.inputs().size(), kMostFeatures - 1);
  }
  const Allotment allotment = allot(sweep);
  Offer offer{.schema_hash = sweep.schema.hash(), .kinds = query_kinds(sweep.plan.recipe)};
  if (allotment.groundwork) offer.runs.push_back({kGroundworkRun, *allotment.groundwork});
  for (std::uint32_t run = 1; run <= allotment.runs.size(); ++run) {
    PerFold<Cost> most = allotment.runs[run - 1].budget;
    if (allotment.runs[run - 1].leader != run) most[kTrain] = share_of(most[kTrain], 0);
    offer.runs.push_back({run, most});
  }
  return offer;
}

}  // namespace hanse
