// SelfTrain for a bank alone, which can afford to cross-validate its choice.
#pragma once

#include "common/learn/method.hpp"
#include "participant/local/local_trainer.hpp"

namespace hanse {

/// An iteration that is kept is calibrated on the validation rows, and then fitted again with them.
Learned self_train_alone(LocalTrainer& trainer, const Recipe& recipe);

}  // namespace hanse
