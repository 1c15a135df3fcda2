#pragma once

#include "cli/law_cases.hpp"
#include "forward/predictor.hpp"

namespace hailpinn {

// `predict` for a DeepONet. Returns an ExitStatus.
int predict_laws(const Arguments& arguments, const Predictor::Grid& grid);

}  // namespace hailpinn
