#pragma once

// From the keys of [load] to the external force. Both throw InputError.

#include "tasks/input_files.hpp"

namespace hailpinn {

Load read_load(const Settings& settings, InputFiles& files);

// Refuses a load that the shot never meets, or a table whose two readings give two answers.
void check_load(const Settings& settings, const System& system, const Shot& shot);

}  // namespace hailpinn
