#pragma once

#include "estimation/covariance.hpp"
#include "inverse/identification.hpp"

namespace hailpinn {

// The profile likelihood of one coefficient. Its deviance is deflated by as much as correlated
// residuals inflate that coefficient's variance.
Profile profile(const Setup& setup, const Estimate& estimate, const Covariance& covariance,
                int term);

}  // namespace hailpinn
