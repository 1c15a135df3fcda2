#pragma once

// What training must roughly know of a motion before it starts. Terms tell it by their form. A
// typed law cannot, so a coarse integration looks ahead. None of its curves is trained on.

#include "forward/frame.hpp"
#include "physics/scales.hpp"

namespace hailpinn {

struct MotionScales : Scales {
  std::vector<double> states;  // the size of each further state of a typed law; all are positive
};

// At each of these start speeds. Throws Failure if a typed law runs away.
std::vector<MotionScales> motion_scales(const System& system, const Family& family,
                                        const Eigen::VectorXd& speeds);
Scales motion_scales(const System& system, const Shot& shot);

// When the force of a typed law has all but ended. The separation itself would not do as a time
// scale, since some forces only fade. Throws Failure if the striker does not leave.
double fading_time(const System& system, double u0, double v0);

// Whether a typed law pushes the striker again after it has left, as a second mass may.
bool meets_again(const System& system, const Shot& shot);

}  // namespace hailpinn
