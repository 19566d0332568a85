// The report's section on what each method's model has learned.
#include "common/explain/effects.hpp"
#include "coordinator/report/sections.hpp"

namespace hanse::report {

Html effects_section(const std::vector<TradeOff>& trade_offs, const TradeOff& best) {
  const auto plots = [](const TradeOff& trade_off) {
    const RunOutcome& run = trade_off.featured().typical->outcome;
    return small_print(html("The median run at {}: {}", label(trade_off.featured()), code(model_path(run)))) +
           effect_plots(run.model);
  };
  Html content = trade_offs.size() > 1 ? html("<h3>{}</h3>", describe(best.method.plan.recipe)) : Html();
  content += plots(best);
  for (const TradeOff& other : trade_offs) {
    if (&other == &best) continue;
    content +=
        html("<details><summary><b>{}</b></summary>{}</details>", describe(other.method.plan.recipe), plots(other));
  }
  return section("What the model has learned", content);
}

}  // namespace hanse::report
