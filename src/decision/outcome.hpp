#pragma once

// What one shot does to a structure whose law is uncertain.

#include "estimation/spread.hpp"
#include "physics/measured_law.hpp"
#include "physics/response.hpp"

namespace hailpinn {

inline constexpr std::array<std::string_view, 3> kOutcomeNames{"peak_force", "peak_displacement",
                                                               "absorbed_energy"};

// What stands for a striker that the law does not send back.
inline constexpr Summary kUnstopped{kNotKnown, kInfinity, kInfinity, kInfinity, kNotKnown};

// By the reference solver, or kUnstopped.
Summary summary_or_unstopped(const System& system, const Shot& shot);

// Standard deviations of what a shot is fired with; that of the mass is a share.
struct ShotDoubts {
  double speed = 0, mass = 0, gravity = 0;

  [[nodiscard]] bool any() const { return speed > 0 || mass > 0 || gravity > 0; }
};

// How far beyond the depth of real records a result has an interval.
inline constexpr double kFurthestBacked = 2;
[[nodiscard]] inline bool is_backed(const MeasuredLaw& law, const Summary& summary) {
  return !law.misfit || summary.peak_displacement <= kFurthestBacked * law.reach();
}

// In the order of kOutcomeNames, with all the doubt that the law has. `summary` is that of the law
// itself. The energy is what a striker has lost when it leaves: all of it if it never does, and
// nothing if the shot is no impact.
std::vector<Spread> outcomes(const MeasuredLaw& law, const Shot& shot, const Summary& summary,
                             const Sampling& sampling, const ShotDoubts& doubts = {});

}  // namespace hailpinn
