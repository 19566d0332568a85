#include "app/simulation/joining.hpp"

#include <tbb/parallel_for.h>

#include "coordinator/report/trade_off.hpp"
#include "participant/local/ensembles.hpp"
#include "participant/local/refine.hpp"

namespace hanse {
namespace {

/// Boosted trees, unless the bank's validation rows prefer its other model.
Model best_alone(const Silo& silo, const Model& other, std::uint64_t seed) {
  const Examples training = Examples::of(silo.fold(Fold::train).table);
  const Examples validation = Examples::of(silo.fold(Fold::validation).table);
  if (std::ranges::min(training.counts()) == 0) return other;
  const Scorer boosted = fit_boosted(training, other.schema.inputs(), {}, seed);
  const auto loss = [&](const Scorer& scorer) { return log_loss(validation, scores_of(scorer, validation.rows())); };
  return loss(other.scorer) <= loss(boosted) ? other : Model{other.schema, boosted};
}

}  // namespace

Joining measure_joining(const Method& method, std::span<const NamedSilo> banks, std::span<const Model> own,
                        const TestRows& test_rows, std::uint64_t seed) {
  const RunResult& shared = *TradeOff(method).featured().typical;
  Joining joining{shared.outcome.epsilon, std::vector<Prospect>(banks.size())};
  tbb::parallel_for(std::size_t{0}, banks.size(), [&](std::size_t bank) {
    const Silo& silo = *banks[bank].silo;
    const auto measure = [&](const Model& model) {
      return test_rows.measure(bank, model, method.plan.alert_rate)[kHeadline];
    };
    const Learned refined = refine(shared.outcome.model, silo.fold(Fold::train).table, ModelKind::boosted, seed);
    joining.banks[bank] = {.alone = measure(best_alone(silo, own[bank], seed)),
                           .shared = shared.evaluation.banks[bank].metrics[kHeadline],
                           .refined = measure({silo.schema(), refined.scorer})};
  });
  return joining;
}

}  // namespace hanse
