#include "app/simulation/joining.hpp"

#include <tbb/parallel_for.h>

#include "coordinator/report/trade_off.hpp"
#include "participant/local/examples.hpp"
#include "participant/local/refine.hpp"

namespace hanse {
namespace {

/// Whichever the bank's validation rows prefer.
Scorer better_of(const Scorer& one, const Scorer& other, const Silo& silo) {
  const Examples validation = Examples::of(silo.fold(Fold::validation).table);
  const auto loss = [&](const Scorer& scorer) { return log_loss(validation, scores_of(scorer, validation.rows())); };
  return loss(one) <= loss(other) ? one : other;
}

}  // namespace

Joining measure_joining(const Method& method, std::span<const NamedSilo> banks, std::span<const Model> own,
                        const TestRows& test_rows, std::uint64_t seed) {
  const RunResult& shared = *TradeOff(method).featured().typical;
  Joining joining{shared.outcome.epsilon, std::vector<Prospect>(banks.size())};
  tbb::parallel_for(std::size_t{0}, banks.size(), [&](std::size_t bank) {
    const Silo& silo = *banks[bank].silo;
    const auto measure = [&](const Scorer& scorer) {
      return test_rows.measure(bank, {.scorer = scorer}, method.plan.alert_rate)[kHeadline];
    };
    const Refined refined = refine(shared.outcome.model, silo.fold(Fold::train).table, ModelKind::boosted, seed);
    joining.banks[bank] = {
        .alone = measure(better_of(own[bank].scorer, refined.alone.value_or(own[bank].scorer), silo)),
        .shared = shared.evaluation.banks[bank].metrics[kHeadline],
        .refined = measure(refined.learned.scorer)};
  });
  return joining;
}

}  // namespace hanse
