#include "campaign/task.hpp"

namespace hailpinn {

Plan plan_task(const Settings& settings, InputFiles& files) {
  const auto task = settings.get<std::string>("task");
  if (task == "simulate") return plan_simulate(settings, files);
  if (task == "design") return plan_design(settings, files);
  if (task == "assess") return plan_assess(settings, files);
  if (task != "train") return plan_identify(settings, files);
  const auto model = settings.get<std::string>("train.model");
  for (const char* start : {"loads.", "train.layers", "train.filters"}) {
    if (const auto key = settings.first_under(start); key && model != "fno")
      settings.refuse(*key, "needs train.model = \"fno\"");
  }
  if (model == "pinn") return plan_train(settings, files);
  if (!HAILPINN_TORCH)
    settings.refuse("train.model", "needs LibTorch, and this hailpinn was built without it");
  if (model == "deeponet") return plan_deeponet(settings);
  return plan_load_operator(settings, files);
}

}  // namespace hailpinn
