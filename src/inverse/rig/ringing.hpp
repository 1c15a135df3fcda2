#pragma once

// Finds a rig's ringing modes, which have no starting values.

#include "inverse/shooting/refine.hpp"

namespace hailpinn {

// Adds each mode that the fit still lacks where it explains most of the residual, and fits again.
void add_modes(const Setup& setup, Fit& fit);

// Takes out each mode in turn and adds the best there is, for as long as that gains.
void exchange_modes(const Setup& setup, Fit& fit);

// By rising frequency.
void sort_modes(const Setup& setup, Estimate& estimate);

}  // namespace hailpinn
