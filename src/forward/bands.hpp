#pragma once

// A kink of the law comes at another time at each speed, or only above some speed, and one
// polynomial then joins the curves badly. The range is cut into bands, each with its own windows.

#include "forward/error_estimate.hpp"
#include "forward/marching.hpp"

namespace hailpinn {

// u' has a sharper kink than u, and would need many times the bands for the same error.
inline double banded_error(const ErrorEstimate& estimate) {
  return std::max(estimate.displacement, estimate.velocity / 20);
}

// Fills the model's bands, each as wide as a `wanted` banded_error() allows, and gives the worst
// estimate in displacement. `floor` is the least residual to ask of a window. Gives nothing, and
// leaves the model of no use, if that would take too long. Throws as march() does.
std::optional<double> march_in_bands(Model& model, const Recipe& recipe, MarchGoal goal,
                                     double wanted, double floor, Random& random,
                                     LossHistory& history);

}  // namespace hailpinn
