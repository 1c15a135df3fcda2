#pragma once

#include <cstdint>

#include "estimation/intervals.hpp"

namespace hailpinn {

enum class Resampling {
  parametric,  // Gaussian noise with the correlation of each sensor's residual
  block,       // runs of the residuals themselves, the same for all sensors of a record
};

// Fits the fitted curves plus new noise, and draws the priors and systematic errors afresh. Returns
// the parameters, then each derived quantity for every record; or nothing if the fit fails. It
// depends on its arguments alone.
std::vector<double> replicate(const Calibration& optimum, Resampling resampling, uint64_t seed,
                              int index);

// Of any function of a replicate, over those that did not fail.
Interval bootstrap_interval(std::span<const std::vector<double>> replicates,
                            const std::function<double(Values)>& quantity);

}  // namespace hailpinn
