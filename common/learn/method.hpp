// The methods that stand on a trainer: one supervised fit, SelfTrain (van Son) and the multistage cascade.
#pragma once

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

/// Keeps the supervised model unless an iteration beats it on the validation rows by more than chance would.
Learned self_train(Trainer& trainer, ModelKind model, const SelfTraining& options);

/// With one stage, it is the bagging baseline. `model` joins the trainer's ensemble.
Learned train_cascade(Trainer& trainer, ModelKind model, const Multistage& options);

/// Whichever method the recipe names.
Learned learn(Trainer& trainer, const Recipe& recipe);

}  // namespace hanse
