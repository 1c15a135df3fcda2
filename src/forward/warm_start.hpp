#pragma once

#include "forward/frame.hpp"
#include "physics/response.hpp"

namespace hailpinn {

// Rough curves of an impact, one for each speed, from what was learned on other laws. Each goes a
// little past its separation. Throws Failure, with the reason, if it has none.
using WarmStart = std::function<std::vector<Path>(const Eigen::VectorXd& speeds)>;

// How many speeds a polynomial needs to join the scaled curves within `tolerance`. `guesses` are at
// the frame's time nodes.
int speeds_to_join(const Frame& frame, std::span<const Path> guesses, double tolerance);

}  // namespace hailpinn
