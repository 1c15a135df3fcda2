#pragma once

#include <optional>
#include <span>

#include "operators/linear_oscillator.hpp"

namespace hailpinn {

// A load and the response to it, at even times.
struct LoadExample {
  Eigen::ArrayXd load;
  StateHistory motion;
  Eigen::ArrayXd weight;  // on the squared error at each sample; 0 where nothing was measured
};

// Normal equations in two unknowns. One that nothing depends on is left at 0.
Eigen::Vector2d solve_normal(const Eigen::Matrix2d& normal, const Eigen::Vector2d& right);

// The linear oscillator whose free-running displacement is nearest to that of the examples. They
// start from rest under the given `push`. Without one it is fitted too, and so is each start.
LinearOscillator fit_oscillator(std::span<const LoadExample> examples, double step,
                                std::optional<double> push);

}  // namespace hailpinn
