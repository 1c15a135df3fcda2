#pragma once

// The training loop that the operators share.

#include "forward/training.hpp"
#include "kernels/learner.hpp"

namespace hailpinn {

struct TrainingLoop {
  long steps = 0;
  double rate = 3e-3;  // at its peak; it rises quickly, and falls to nothing at the last step
  // Passes a batch forward, returns its loss, and writes the seeds for Learner::descend. It must
  // depend on the weights and the step alone, so that a resumed training is the same.
  std::function<double(long step, Eigen::MatrixXf& seeds)> batch_loss;
  Checkpoint* checkpoint = nullptr;
};

// Throws Failure if the loss is ever not finite.
LossHistory run_training(const TrainingLoop& loop, Learner& learner);

}  // namespace hailpinn
