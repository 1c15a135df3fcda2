#pragma once

// Steps of Adam that a device takes by itself. Were the weights to visit the host at each step,
// moving them would take several times as long as the arithmetic.

#include <cmath>
#include <span>
#include <vector>

#include "kernels/row_rules.hpp"

namespace hailpinn {

struct AdamStep {
  static constexpr double kMeanDecay = 0.9, kSquareDecay = 0.999, kFloor = 1e-8;
  double mean_gain, square_gain;

  static AdamStep of(double rate, int age) {
    return {rate / (1 - std::pow(kMeanDecay, age)), 1 / (1 - std::pow(kSquareDecay, age))};
  }
  HAILPINN_KERNEL void apply(double gradient, double& mean, double& square, double& x) const {
    mean = kMeanDecay * mean + (1 - kMeanDecay) * gradient;
    square = kSquareDecay * square + (1 - kSquareDecay) * (gradient * gradient);
    x -= mean_gain * mean / (std::sqrt(square_gain * square) + kFloor);
  }
};

// The optimiser's part.
struct AdamSteps {
  double *x, *mean, *square;
  std::span<const AdamStep> steps;
  // Gets the cost before each step. It stays empty if the device has no room for the network.
  std::vector<double>& costs;
};

struct PointRow {
  RowTerms<double> terms{.gain = 1, .span = 1};
  Jet<double> factor{};  // times the network is y
  double root = 0;       // of a misfit's weight; 0 in a row of the equation
  float tau = 0, other = 0;
};

// For a network in single precision with one read-out, which comes first in x.
struct Descent {
  static constexpr int kWidest = 128;

  AdamSteps adam;
  double* best;  // the x of the lowest cost
  double& best_cost;
  std::span<const PointRow> rows;
  std::span<const double> coefficients;  // of a law with no learned or hysteretic term
  double sign_width;
};

}  // namespace hailpinn
