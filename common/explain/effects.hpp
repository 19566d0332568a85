// How each input moves a model's log-odds, from the model alone.
#pragma once

#include "common/model/model.hpp"
#include "common/page/html.hpp"

namespace hanse {

/// The change in log-odds when an input goes from its reference value to this one.
struct EffectPoint {
  std::string value;  // A level, a number in the column's own units, or "missing".
  double number = 0;  // NaN unless it is a number.
  double alone = 0;   // With every other input at its reference value.
  double mean = 0;    // Over made-up rows. It differs only where inputs interact.
};

struct Effect {
  std::string input;
  std::string reference;
  double importance = 0;  // The mean size of its contribution to the made-up rows.
  bool category = false;
  std::vector<EffectPoint> points;  // Numbers ascending, or levels in the schema's order. Missing is last.
};

struct Effects {
  float base = 0;              // The reference row's log-odds.
  std::size_t used = 0;        // Inputs that the model reads.
  std::vector<Effect> inputs;  // Of those, the most important first.
};

/// A cascade's are those of its last stage.
Effects effects_of(const Model& model, std::size_t most_inputs = SIZE_MAX);

/// A plot of each input's effect, with a paragraph on how to read them.
Html effect_plots(const Model& model);

}  // namespace hanse
