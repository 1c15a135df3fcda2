#pragma once

// The options of `predict` that give a DeepONet its laws.

#include "cli/arguments.hpp"
#include "predict/predict.hpp"

namespace hailpinn {

void add_law_options(Arguments& arguments);
// A study's [conditions] fill in the speeds and the duration, where those are not given.
LawSet read_laws(const Arguments& arguments, Speeds& speeds, PredictOptions& options);

}  // namespace hailpinn
