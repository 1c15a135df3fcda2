#pragma once

#include "inverse/shooting/refine.hpp"

namespace hailpinn {

// The fit of a typed law, or of any law on a rig, with no estimate to set out from. It tries starts
// until one leaves only white noise, or two agree. `rig` has the rig's parameters from another
// law's fit, or is empty. Throws Failure if the law runs away from all.
Fit fit_on_rig(const Setup& setup, uint64_t seed, History& history, const FitBudget& budget = {},
               Values rig = {});

// The fit of the same law to the same samples on another rig. Its parameters start at `rig`, or
// else as they were. Modes that are new are sought.
Fit fit_nearby(const Setup& from, const Estimate& estimate, const Setup& setup, History& history,
               const FitBudget& budget, Values rig);

}  // namespace hailpinn
