#pragma once

#include "kernels/least_squares.hpp"
#include "learn/optimiser.hpp"

namespace hailpinn {

class Checkpoint;

struct MarquardtOptions {
  int max_steps = 100;
  double damping = 1e-3;        // at the start
  double damping_decrease = 3;  // divides it after a successful step
  bool geodesic = true;         // whether steps have geodesic acceleration
  // Converged when the linearised problem promises less than absolute_function_tolerance +
  // function_tolerance x cost.
  double absolute_function_tolerance = 0;
  double function_tolerance = 0;
  // Also converged when a step that gains less than this shows that the next would be under that.
  double max_extrapolated_gain = 0;
  Checkpoint* checkpoint = nullptr;  // the caller ties the unknowns to it
};

// Moves the problem's unknowns, on the fused kernels unless other normal equations are given.
Outcome levenberg_marquardt(LeastSquares& problem, const MarquardtOptions& options,
                            const Monitor& monitor = {}, NormalEquations* normal = nullptr);

}  // namespace hailpinn
