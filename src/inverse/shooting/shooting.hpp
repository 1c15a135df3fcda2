#pragma once

// The oscillator as a forward model, by multiple shooting: the law is integrated from each knot,
// and a segment is one knot's stretch. Its states are the knot's u and v, or for an impact the
// instant of first contact and v, and then those of RigLayout. Its parameters are Setup::unknown
// and then Setup::rig. Its derived quantities are the peak force and the absorbed energy.

#include "inverse/setup.hpp"

namespace hailpinn {

// A jump at a knot costs `tightness` times as much as the same error in all samples before it.
inline constexpr double kTight = 1e3;

// The result shares the setup, or refers to it.
Calibration by_shooting(std::shared_ptr<const Setup> setup, const Estimate& estimate,
                        double tightness = kTight);
inline Calibration by_shooting(const Setup& setup, const Estimate& estimate,
                               double tightness = kTight) {
  return by_shooting({std::shared_ptr<void>(), &setup}, estimate, tightness);
}

// The way back, for a calibration that came from by_shooting().
Estimate estimate_of(const Calibration& at);

// By how much the motion magnifies an error in a knot before the next one, at worst.
// The steady drift in phase that every nonlinear oscillation has is discounted.
double error_growth(const Setup& setup, const Estimate& estimate, size_t track);

}  // namespace hailpinn
