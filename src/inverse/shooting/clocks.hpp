#pragma once

#include "inverse/setup.hpp"

namespace hailpinn {

// One for each clock whose step a file has rounded. Tracks whose steps could be the same share a
// clock, so more of them do not average its error out. The result refers to both arguments.
std::vector<SystematicError> clock_errors(const Setup& setup, const Calibration& at);

}  // namespace hailpinn
