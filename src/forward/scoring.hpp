#pragma once

// A finished model against the integrators. Nothing here feeds back into training.

#include "forward/surrogate.hpp"

namespace hailpinn {

inline constexpr int kCurvePoints = 200;

// Speeds inside the range that no recipe trains on by default.
std::vector<double> unseen_speeds(const Family& family);

// Relative L2 of the displacement against the reference solver; infinite if the model gives no
// curve.
double true_error(Surrogate& surrogate, const Response& truth, double v0);

// The fewest Newmark steps over the contact, or the duration if that is shorter, whose relative L2
// is at most `accuracy`. Past 200,000 steps, or 5,000 of a typed law, it is extrapolated by the
// method's second order.
long fewest_newmark_steps(const System& system, const Shot& shot, double accuracy);

// Seconds for one displacement curve of kCurvePoints, each method at the same accuracy.
struct Costs {
  double surrogate = 0;  // in batches of 256 speeds, where the model has a range
  double table = 0;      // once, before the first batch
  double newmark = 0;
  double adaptive = 0;
  long newmark_steps = 0;
};

// Each time is the least of `repeats`.
Costs measure_costs(Surrogate& surrogate, double accuracy, int repeats);

}  // namespace hailpinn
