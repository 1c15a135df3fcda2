#include "campaign/task.hpp"

namespace hailpinn {

Plan plan_task(const Settings& settings, InputFiles& files) {
  const auto task = settings.get<std::string>("task");
  if (task == "simulate") return plan_simulate(settings, files);
  if (task == "design") return plan_design(settings, files);
  if (task == "assess") return plan_assess(settings, files);
  if (task != "train") return plan_identify(settings, files);
  const auto model = settings.get<std::string>("train.model");
  if (model == "pinn") return plan_train(settings, files);
  if (!HAILPINN_TORCH)
    settings.refuse("train.model", "needs LibTorch, and this hailpinn was built without it");
  return plan_train(settings, files);
}

}  // namespace hailpinn
