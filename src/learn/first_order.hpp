#pragma once

#include <Eigen/Core>

#include "learn/optimiser.hpp"

namespace hailpinn {

class Checkpoint;
struct AdamSteps;

// Returns the cost at x, and writes its gradient.
using Objective = std::function<double(const Eigen::VectorXd& x, Eigen::VectorXd& gradient)>;

// Adam's learning rate, which falls geometrically over the steps if it has a last value.
struct Rate {
  Rate(double first) : first(first), last(first) {}
  Rate(double first, double last) : first(first), last(last) {}
  double first, last;
};

// How a device takes Adam's steps in its place, up to each multiple of `length`. The monitor hears
// of them afterwards, so only at a multiple may it look at x or give another verdict than go_on.
struct AdamOffload {
  int length = 1;
  std::function<void(const AdamSteps&)> take;
};

// Each ties its own state to the checkpoint, and the caller ties x.

// Full-batch Adam. The monitor sees the cost from before each step.
Outcome adam(const Objective& objective, Eigen::VectorXd& x, int max_steps, Rate rate,
             const Monitor& monitor, Checkpoint* checkpoint = nullptr, AdamOffload offload = {});

// Limited-memory BFGS with a line search for the weak Wolfe conditions.
Outcome lbfgs(const Objective& objective, Eigen::VectorXd& x, int max_steps, const Monitor& monitor,
              Checkpoint* checkpoint = nullptr);

}  // namespace hailpinn
