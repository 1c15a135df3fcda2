#pragma once

// `simulate` with a [panel].

#include "tasks/task.hpp"

namespace hailpinn {

std::unique_ptr<Plan> plan_panel(const Settings& settings, InputFiles& files);
TableLines panel_table(const Result& result);

}  // namespace hailpinn
