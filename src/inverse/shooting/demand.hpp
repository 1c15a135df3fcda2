#pragma once

#include "inverse/shooting/flow.hpp"

namespace hailpinn {

// What a motion asks of the structure; per unit mass without a mass. First, the largest magnitude
// of the contact force. Then the kinetic energy that a striker has lost when it leaves, or else the
// work of the damping.
std::vector<DerivedQuantity> demand(const Setup& setup, Values coefficients, const Track& track,
                                    std::span<const Leg> legs);

}  // namespace hailpinn
