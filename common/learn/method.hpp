// The methods that stand on a trainer: one supervised fit, SelfTrain (van Son) and the multistage cascade.
#pragma once

#include <functional>
#include <vector>

#include "common/learn/trainer.hpp"

namespace hanse {

/// One fit of SelfTrain. The first is the supervised model.
struct Iteration {
  Adopted adopted;
  double average_precision = 0;  // On the validation rows.
};

/// The validation rows that reached one stage of a cascade.
struct Stage {
  double genuine = 0;
  double frauds = 0;
};

struct Learned {
  Scorer scorer;
  double threshold = 0.5;  // The probability at which F1 is highest on the validation rows.
  std::vector<Iteration> iterations;
  std::size_t kept = 0;  // The iteration that gave the scorer.
  std::vector<Stage> stages;
};

/// The probability at which F1 is highest, or a half without frauds.
double best_threshold(ScoreHistogram validation);
double average_precision(ScoreHistogram validation);

/// In standard errors of average precision. The best of many iterations is often one ahead by chance.
inline constexpr double kClearGain = 2;

/// What iteration i, counted from one, adopts where iterations are free.
Adoption adoption_in(std::size_t iteration, const SelfTraining& options);

/// Whether the best iteration's gain over the supervised model is more than chance.
using Judge = std::function<bool(const Scorer& supervised, const Learned& best)>;

/// Keeps the supervised model unless the best iteration's gain on the validation rows is clear. Without a judge, the
/// gain's error is estimated from the supervised model's histogram.
Learned self_train(Trainer& trainer, ModelKind model, const SelfTraining& options, const Judge& is_real = {});

/// With one stage, it is the bagging baseline. `model` joins the trainer's ensemble.
Learned train_cascade(Trainer& trainer, ModelKind model, const Multistage& options);

/// Whichever method the recipe names.
Learned learn(Trainer& trainer, const Recipe& recipe);

}  // namespace hanse
