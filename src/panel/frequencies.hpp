#pragma once

#include "panel/panel.hpp"

namespace hailpinn {

// The lowest, in Hz, at small deflection and without those of a rigid body. A viscoelastic core has
// its storage modulus at each of them.
std::vector<double> natural_frequencies(const Panel& panel, int count);

}  // namespace hailpinn
