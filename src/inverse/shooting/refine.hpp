#pragma once

#include "inverse/shooting/shooting.hpp"

namespace hailpinn {

struct Fit {
  Estimate estimate;
  bool converged = false;
  double deviance = 0;  // -2 log likelihood for white noise, less a constant
};

// How hard a fit tries. A search that compares many fits can do with less.
struct Effort {
  int rounds = 12, steps = 100;  // of a descent, between two estimates of the noise
  double share = 1e-7;           // of chi-squared: a smaller gain is not worth a step
  bool hops = true;              // between the optima of dry friction
};

// From a method's estimate to the most likely one, by shooting over all the data. Knots are
// dropped for as long as the motion between them stays stable. Throws Failure if the law runs away.
Fit refine(const Setup& setup, Estimate start, History* history, const Effort& effort = {});

// The last part of that: fits and estimates the noise levels in turn, with the knots as they are.
Fit polish(const Setup& setup, Estimate start, History* history, const Effort& effort = {});

// The estimate with its coefficients changed, as far as their bounds allow.
Estimate moved(const Setup& setup, Estimate estimate, const Eigen::VectorXd& by);

// One descent to well within a standard deviation of the optimum.
Outcome settle(Shooting& shooting, History* history, const Effort& effort = {});

}  // namespace hailpinn
