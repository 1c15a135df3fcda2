#pragma once

#include "base/error.hpp"
#include "physics/response.hpp"

namespace hailpinn {

inline constexpr double kReferenceTolerance = 1e-13;

// The motion may well exist, but an explicit method cannot follow it to its end.
struct TooManySteps : Failure {
  using Failure::Failure;
};

// The reference solver: Boost.Odeint's Dormand-Prince 5(4) on the scaled equation.
// Throws Failure if the law runs away and TooManySteps if it is too stiff.
Response solve_adaptive(const System& system, const Shot& shot,
                        double tolerance = kReferenceTolerance);

}  // namespace hailpinn
