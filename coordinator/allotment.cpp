#include "coordinator/allotment.hpp"

#include <algorithm>

#include "common/learn/federated.hpp"
#include "common/model/schema_file.hpp"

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

void allot_method(std::uint32_t method, bool federation, Allotment& allotment) {
  const Plan& plan = allotment.methods[method];
  const bool derives = federation && releases_once(plan.recipe) && plan.recipe.mechanism == Mechanism::laplace;
  const auto largest = std::ranges::max_element(plan.epsilons);
  const bool shares_groundwork = federation && plan.epsilons.size() * plan.repeats > 1;
  if (shares_groundwork) {
    // It comes out of the smallest budget, so that every model has the guarantee that it states.
    const Cost share =
        share_of(whole_budget(std::ranges::min(plan.epsilons), plan.recipe), groundwork_share(plan.recipe));
    allotment.groundwork.push_back(
        {method, {share, share_of(share, releases_once(plan.recipe) ? 0.5 : 0), share_of(share, 0)}});
  }
  auto run = static_cast<std::uint32_t>(allotment.methods.size() + allotment.runs.size());
  const auto leaders = static_cast<std::uint32_t>(run + (largest - plan.epsilons.begin()) * plan.repeats);
  for (const double epsilon : plan.epsilons) {
    const Cost whole = whole_budget(epsilon, plan.recipe);
    PerFold<Cost> budget{whole, whole, share_of(whole, federation ? 1 : 0)};
    for (std::size_t fold = 0; shares_groundwork && fold < budget.size(); ++fold) {
      budget[fold] = less(budget[fold], allotment.groundwork.back().most[fold]);
    }
    if (derives && plan.epsilons.size() > 1) {
      // The other folds must not cost more than the one release does, or deriving would save nothing.
      const Cost most = share_of(to_epsilon(*largest), 0.75 / static_cast<double>(plan.epsilons.size()));
      for (const std::size_t fold : {kValidation, kTest}) budget[fold] = std::min(budget[fold], most);
    }
    for (std::uint32_t repeat = 0; repeat < plan.repeats; ++repeat, ++run) {
      allotment.runs.push_back({run, method, epsilon, repeat, budget, derives ? leaders + repeat : run});
    }
  }
}

}  // namespace

Allotment allot(const Sweep& sweep) {
  Allotment allotment{.methods = methods_of(sweep.plan)};
  const std::size_t count = run_count(sweep.plan);
  if (count < 1 || count > kMostRuns) fail("the sweep has {} runs: it must have 1 to {}", count, kMostRuns);
  for (std::uint32_t method = 0; method < allotment.methods.size(); ++method) {
    allot_method(method, sweep.origin == Origin::federation, allotment);
  }
  return allotment;
}

Offer offer_for(const Sweep& sweep) {
  check_private(sweep.plan);
  require_private_behaviours(sweep.schema);
  if (sweep.origin == Origin::federation) require_levels(sweep.schema);
  if (sweep.schema.inputs().empty() || sweep.schema.inputs().size() >= kMostFeatures) {
    fail("the schema gives {} inputs: it must give 1 to {}", sweep.schema.inputs().size(), kMostFeatures - 1);
  }
  const Allotment allotment = allot(sweep);
  Offer offer{.schema_hash = sweep.schema.hash(),
              .runs = allotment.groundwork,
              .secure_aggregation = sweep.plan.secure_aggregation};
  for (const Plan& method : allotment.methods) {
    for (const QueryKind kind : query_kinds(method.recipe)) {
      if (!std::ranges::contains(offer.kinds, kind)) offer.kinds.push_back(kind);
    }
  }
  for (const RunAllotment& run : allotment.runs) {
    PerFold<Cost> most = run.budget;
    if (run.leader != run.run) most[kTrain] = share_of(most[kTrain], 0);
    offer.runs.push_back({run.run, most});
  }
  return offer;
}

}  // namespace hanse
