#pragma once

// The three values of train.model. All that reads settings throws InputError.

#include "forward/train.hpp"
#include "tasks/task.hpp"

namespace hailpinn {

class LawPredictor;

KeyGroup train_keys();

std::unique_ptr<Plan> plan_pinn(const Settings& settings, InputFiles& files);
std::unique_ptr<Plan> plan_deeponet(const Settings& settings);
std::unique_ptr<Plan> plan_fno(const Settings& settings, InputFiles& files);

// From the keys of [train] and [data] to the job of a pinn.
TrainingJob read_training_job(const Settings& settings, InputFiles& files, const System& stated);

// The DeepONet that train.start names, with a checksum of its weights.
struct StartModel {
  std::shared_ptr<LawPredictor> predictor;
  std::string fingerprint;
};
StartModel read_start_model(const Settings& settings, InputFiles& files);

void add_losses(Result& result, const LossHistory& history);

}  // namespace hailpinn
