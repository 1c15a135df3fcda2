#pragma once

#include <string>

#include "forward/warm_start.hpp"
#include "forward/whole_window.hpp"

namespace hailpinn {

struct TrainingJob {
  System system;
  Family family;
  Recipe recipe;
  uint64_t seed = 1;
  DataSource data;  // none: from physics alone
  // Sees each model whose error is estimated, with the steps so far. It cannot steer training.
  std::function<void(const Model&, long steps, double error_estimate)> observer;
  // For training over the whole duration. Marching takes milliseconds, and uses neither.
  Checkpoint* checkpoint = nullptr;
  Device* device = nullptr;
  WarmStart warm_start;  // for marching through an impact from first contact
};

struct Trained {
  Model model;
  double error_estimate = 0;  // relative L2 in displacement, worst over the range
  std::string shortfall;      // why the tolerance was missed, or empty
  LossHistory history;
  double data_weight = 0;
  std::string cold_start_reason;  // why the job's warm start was of no use, or empty
};

// Throws Failure if the equation has no bounded solution over the family.
Trained train(const TrainingJob& job);

// Whether it goes window by window, and not over the whole duration at once.
bool marches(const TrainingJob& job);

struct TrainingCost {
  double bytes = 0;                  // roughly
  std::optional<Workload> workload;  // what each step asks of a device; nothing if the job marches
};

// With `samples` of data per speed.
TrainingCost training_cost(const TrainingJob& job, int samples);

}  // namespace hailpinn
