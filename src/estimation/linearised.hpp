#pragma once

#include <Eigen/Core>

#include "inverse/setup.hpp"

namespace hailpinn {

// Chi-squared of the shooting fit as a quadratic in the coefficients, with the start states and
// offsets at their best. One pass over the records foresees the fit of every law nearby.
class Linearised {
 public:
  // Throws Failure if the sensitivities are not finite.
  Linearised(const Setup& setup, const Estimate& estimate);

  struct Forecast {
    std::vector<double> coefficients;
    double rise = 0;  // of chi-squared from the estimate; a gain is negative
  };
  static constexpr double kFree = std::numeric_limits<double>::quiet_NaN();

  // The best fit with each coefficient held at a value, or kFree. It knows nothing of bounds.
  [[nodiscard]] Forecast hold(std::vector<double> values) const;

 private:
  std::vector<double> centre_;
  // In units of scales_, which give the curvature a unit diagonal.
  Eigen::MatrixXd curvature_;
  Eigen::VectorXd gradient_, scales_;
};

}  // namespace hailpinn
