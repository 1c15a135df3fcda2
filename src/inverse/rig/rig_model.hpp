#pragma once

// Shooting with a typed law or a rig. Call it through inverse/shooting/shooting.hpp.

#include "inverse/setup.hpp"

namespace hailpinn {

// Fills in what an estimate lacks: the rig's parameters at their starts, and a knot's further
// states and each bounce's knot from the motion before it.
Estimate with_rig_states(const Setup& setup, Estimate estimate);

// Completes a calibration of such an estimate with the rig's parameters, the priors and the model.
void add_rig(Calibration& at, std::shared_ptr<const Setup> setup, const Estimate& estimate,
             double tightness);

double rig_error_growth(const Setup& setup, const Estimate& estimate, size_t track);

}  // namespace hailpinn
