#pragma once

// How wrong a model is, with no reference solution: the error equation, integrated along the
// predicted curve at points that were not trained on.

#include "forward/surrogate.hpp"

namespace hailpinn {

// Relative L2 errors; infinite where the model gives no curve.
struct ErrorEstimate {
  double displacement = 0;
  double velocity = 0;

  [[nodiscard]] double worst() const { return std::max(displacement, velocity); }
};

ErrorEstimate estimate_error(Surrogate& surrogate, double v0, std::optional<double> duration);

// The worst over speeds at these coordinates, for the family's duration.
ErrorEstimate estimate_error(const Model& model, const Eigen::VectorXd& coordinates);

// Where interpolation between so many Chebyshev nodes errs most. For a typed law also the nodes,
// since a kink leaves each of them an error of its own.
Eigen::VectorXd check_points(const System& system, int nodes);

// The worst over the whole range, at those points.
ErrorEstimate estimate_error(const Model& model);

}  // namespace hailpinn
