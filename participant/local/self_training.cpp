#include "participant/local/self_training.hpp"

#include <algorithm>

namespace hanse {
namespace {

constexpr std::size_t kMostRepeatedIterations = 10;

/// The gain that the best iteration's portion of the pool brings on another fold, reached in few steps.
void repeat_on(LocalTrainer& trainer, const Recipe& recipe, std::size_t kept, Evidence& evidence) {
  const Scorer supervised = trainer.fit({.model = recipe.model});
  Scorer teacher = supervised;
  const std::size_t steps = std::min(kept, kMostRepeatedIterations);
  for (std::size_t step = 1; step <= steps; ++step) {
    trainer.adopt(teacher, adoption_in(kept * step / steps, recipe.self_training));
    teacher = trainer.fit({.model = recipe.model});
  }
  evidence.add(supervised, teacher, trainer.validation());
}

}  // namespace

Learned self_train_alone(LocalTrainer& trainer, const Recipe& recipe) {
  // Where labels are scarce, one fold's frauds are too few to judge. Further folds are tried while the gain is on its
  // way to being clear.
  const auto is_real = [&](const Scorer& supervised, const Learned& best) {
    Evidence evidence;
    evidence.add(supervised, best.scorer, trainer.validation());
    for (int fold = 1; fold < kLocalFolds && evidence.errors() <= kClearGain; ++fold) {
      if (evidence.errors() < kClearGain * fold / (kLocalFolds + 1)) break;
      repeat_on(*trainer.on_fold(fold), recipe, best.kept, evidence);
    }
    return evidence.errors() > kClearGain;
  };
  Learned learned = self_train(trainer, recipe.model, recipe.self_training, is_real);
  if (learned.kept == 0) return learned;
  // Pseudo-labels sharpen a model and move its fraud rate. Rows that it has not seen show by how much.
  const Rescaling calibrated = platt_scaling(learned.scorer, trainer.validation());
  learned.threshold = best_threshold(exact_histogram(calibrated(learned.scorer), trainer.validation()));
  learned.scorer = calibrated(trainer.fit_with_validation(learned.kept, learned.scorer));
  return learned;
}

}  // namespace hanse
