#include "tasks/common/fit_setup.hpp"
#include "tasks/common/system_setup.hpp"
#include "tasks/common/table_cells.hpp"
#include "tasks/train/models.hpp"

namespace hailpinn {
namespace {

// A resolved study states every default of [train], also those that its model would refuse.
Settings without_train_defaults(Settings settings) {
  std::erase_if(settings.given, [&](const auto& entry) {
    return entry.first.starts_with("train.") &&
           entry.second.value == settings.declared(entry.first).fallback;
  });
  return settings;
}

std::unique_ptr<Plan> plan(const Settings& stated, InputFiles& files) {
  const Settings settings = without_train_defaults(stated);
  const auto model = settings.get<std::string>("train.model");
  for (const char* start : {"loads.", "train.layers", "train.filters"}) {
    if (const auto key = model == "fno" ? std::nullopt : settings.first_under(start))
      settings.refuse(*key, "needs train.model = \"fno\"");
  }
  if (model == "pinn") return plan_pinn(settings, files);
  if (!HAILPINN_TORCH)
    settings.refuse("train.model", "needs LibTorch, and this hailpinn was built without it");
  if (model == "deeponet") return plan_deeponet(settings);
  return plan_fno(settings, files);
}

TableLines table(const Result& result) {
  TableLines lines;
  put_fields(lines, result, {{"train_seconds", 2}, {"steps", 0}, {"error_estimate", 2}});
  put_fields(lines, result, {{"median_l2", 2}, {"relative_l2", 2}, {"extrapolation_l2", 2}});
  put_fields(lines, result, {{"speedup", 3}, {"double_rate_l2", 2}});
  put_fields(lines, result, {{"rmse", 3}, {"equation_rmse", 3}});
  return lines;
}

}  // namespace

void add_losses(Result& result, const LossHistory& history) {
  std::vector<double> steps(history.losses().size());
  for (long i = 0; i < std::ssize(steps); ++i)
    steps[i] = static_cast<double>(1 + i * history.stride());
  result.add_series("history/step", "entry", std::move(steps), "1");
  result.add_series("history/loss", "entry", history.losses(), "1");
}

Task train_task() { return {"train", {system_keys, train_keys, fit_keys}, plan, table}; }

}  // namespace hailpinn
