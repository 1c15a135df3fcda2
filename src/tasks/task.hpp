#pragma once

#include <functional>
#include <memory>

#include "base/checkpoint.hpp"
#include "kernels/passes.hpp"
#include "store/result.hpp"
#include "tasks/input_files.hpp"

namespace hailpinn {

// Further work that a run gives rise to, such as the bootstrap replicates of a fit. Any rank may
// do any of it, knowing only the scenario and `state`.
struct Sequel {
  int parts = 0;
  std::vector<double> state;
};

// How a run can share a device with others of the same workload.
struct Batching {
  Workload workload;
  double bytes = 0;  // roughly, that it needs on the host
  std::function<Sequel(Result&, Device*)> run;
};

class Engine;

// The training of an operator, which needs LibTorch on any device.
struct Learning {
  std::function<void(Result&, Engine&)> run;
  bool pays_on_gpu = false;
};

// A scenario that has passed every check. Its functions throw Failure where there is no answer.
struct Plan {
  std::function<Sequel(Result&)> run;
  std::function<std::vector<double>(const std::vector<double>& state, int index)> part;
  // Completes the result from all parts, in order. A part that failed is empty.
  std::function<void(Result&, const Sequel&, const std::vector<std::vector<double>>& parts)> gather;
  std::shared_ptr<Checkpoint> checkpoint;  // that `run` ties its state to, if it does
  std::optional<Batching> batching;
  std::optional<Learning> learning;  // in place of `run`
};

// These throw InputError for anything that can be known without computing.
Plan plan_task(const Settings& settings, InputFiles& files);
Plan plan_simulate(const Settings& settings, InputFiles& files);
Plan plan_design(const Settings& settings, InputFiles& files);
Plan plan_assess(const Settings& settings, InputFiles& files);
Plan plan_train(const Settings& settings, InputFiles& files);
Plan plan_deeponet(const Settings& settings);
Plan plan_identify(const Settings& settings, InputFiles& files);
Plan plan_load_operator(const Settings& settings, InputFiles& files);

class LossHistory;
void add_losses(Result& result, const LossHistory& history);

}  // namespace hailpinn
