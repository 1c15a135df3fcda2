#pragma once

// Maximum likelihood, with each sensor's noise unknown, from a start in the basin of the optimum.

#include "estimation/output_error.hpp"

namespace hailpinn {

// How hard a fit tries. A search that compares many fits can do with less.
struct FitBudget {
  int rounds = 12, steps = 100;      // of a descent, between two estimates of the noise
  double function_tolerance = 1e-7;  // of chi-squared: a smaller gain is not worth a step
  bool restarts = true;              // whether a caller that knows of other optima tries them
};

struct FitSummary {
  bool converged = false;
  double deviance = 0;        // -2 log likelihood for white noise, less a constant
  double prior_deviance = 0;  // the part of that which is from the priors
};

// Descends and estimates the noise levels in turn. Throws Failure if the model has no answer.
FitSummary fit(Calibration& at, History* history, const FitBudget& budget = {});

// One descent to well within a standard deviation of the optimum, at the present noise levels.
Outcome minimise(OutputError& problem, History* history, const FitBudget& budget = {});

// The problem's calibration, with each sensor's noise set to that of its residual. Throws as fit().
Calibration with_residual_noise(OutputError& problem);

}  // namespace hailpinn
