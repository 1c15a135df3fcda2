#pragma once

#include "device/engine.hpp"
#include "forward/training.hpp"
#include "operators/deeponet.hpp"

namespace hailpinn {

struct DeepOnetJob {
  int width = 64;  // of the branch
  int depth = 4;
  long steps = 50'000;
  double rate = 6e-3;
  double tolerance = 1e-3;
  uint64_t seed = 1;
  Checkpoint* checkpoint = nullptr;
};

struct TrainedDeepOnet {
  DeepOnet model;
  LossHistory history;
  double median_estimate = 0;
};

// From the equation alone, on new laws at each step. Throws Failure if it diverges.
TrainedDeepOnet train_deeponet(const DeepOnetJob& job, Engine& engine);

// Laws of the family that no training sees.
std::vector<DrawnLaw> unseen_laws(uint64_t seed, int count);

}  // namespace hailpinn
