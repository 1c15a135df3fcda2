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

// The worst over the whole range, taken where interpolation in speed errs most.
ErrorEstimate estimate_error(const Model& model);

}  // namespace hailpinn
