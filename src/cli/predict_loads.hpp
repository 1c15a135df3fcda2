#pragma once

// `predict` for an operator over loads.

#include "cli/arguments.hpp"
#include "forward/predictor.hpp"

namespace hailpinn {

void add_load_options(Arguments& arguments);
// Whether the options, or the model that they choose, are those of such an operator.
bool asks_for_loads(const Arguments& arguments);
// Returns an ExitStatus.
int predict_loads(const Arguments& arguments, const Predictor::Grid& grid);

}  // namespace hailpinn
