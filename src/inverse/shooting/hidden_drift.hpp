#pragma once

#include "inverse/setup.hpp"

namespace hailpinn {

// A displacement that drifts has the striker come faster than it leaves. With no speed to go by,
// that passes for damping, so the drift's tolerance is an error that all such records share.
std::optional<SystematicError> hidden_drift(const Setup& setup, const Calibration& at);

}  // namespace hailpinn
