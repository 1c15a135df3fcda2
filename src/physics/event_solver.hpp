#pragma once

// The solvers' way with a typed law, and with a striker that may come back. The turns of the motion
// and the separation are events, which it locates. Call it through solve_adaptive() and
// solve_newmark(), whose contracts it has.

#include "physics/full_equation.hpp"

namespace hailpinn {

inline bool has_events(const System& system) {
  return system.formula || (system.unilateral() && system.gravity != 0);
}

Response solve_events_adaptively(const System& system, const Shot& shot, double tolerance);
Response solve_events_evenly(const System& system, const Shot& shot, long steps);

// The largest magnitudes of u, u' and the further states over about the first cycle or contact, to
// two digits. A typed law has no other way to tell its scales.
FullEquation::Vector early_sizes(const System& system, const Shot& shot);

// Whether a bonded law changes sign with the whole state, at each of some hundreds of steps along
// this motion. False if the motion cannot be followed.
bool odd_along(const System& system, const Shot& shot);

}  // namespace hailpinn
