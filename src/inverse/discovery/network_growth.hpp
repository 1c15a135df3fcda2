#pragma once

#include "inverse/shooting/refine.hpp"

namespace hailpinn {

// From a fit of a network's first units, trains all the weights by shooting, and adds and removes
// units for as long as that shortens the description of the records. The setup is left with spare
// units among its unknowns, so that the intervals allow for shapes that the chosen ones cannot
// make.
void grow_network(Setup& setup, Fit& fit, bool correlated);

}  // namespace hailpinn
