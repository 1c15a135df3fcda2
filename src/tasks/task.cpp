#include "tasks/task.hpp"

namespace hailpinn {
namespace {

// A resolved study states every default of [train], also those that its model would refuse.
Settings without_train_defaults(Settings settings) {
  std::erase_if(settings.given, [](const auto& entry) {
    return entry.first.starts_with("train.") &&
           entry.second.value == find_key(entry.first)->fallback;
  });
  return settings;
}

Plan plan_model(const Settings& settings, InputFiles& files) {
  const auto model = settings.get<std::string>("train.model");
  for (const char* start : {"loads.", "train.layers", "train.filters"}) {
    if (const auto key = model == "fno" ? std::nullopt : settings.first_under(start))
      settings.refuse(*key, "needs train.model = \"fno\"");
  }
  if (model == "pinn") return plan_train(settings, files);
  if (!HAILPINN_TORCH)
    settings.refuse("train.model", "needs LibTorch, and this hailpinn was built without it");
  if (model == "deeponet") return plan_deeponet(settings);
  return plan_load_operator(settings, files);
}

}  // namespace

Plan plan_task(const Settings& settings, InputFiles& files) {
  const auto task = settings.get<std::string>("task");
  if (task == "simulate") return plan_simulate(settings, files);
  if (task == "design") return plan_design(settings, files);
  if (task == "assess") return plan_assess(settings, files);
  if (task != "train") return plan_identify(settings, files);
  return plan_model(without_train_defaults(settings), files);
}

}  // namespace hailpinn
