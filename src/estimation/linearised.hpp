#pragma once

#include <Eigen/Core>

#include "estimation/forward_model.hpp"

namespace hailpinn {

// Chi-squared as a quadratic in the parameters, with the states and offsets at their best. One pass
// over the records foresees the fit of every model nearby.
class Linearised {
 public:
  // Throws Failure if the sensitivities are not finite.
  explicit Linearised(const Calibration& at);

  struct Forecast {
    std::vector<double> values;
    double rise = 0;  // of chi-squared from the estimate; a gain is negative
  };
  static constexpr double kFree = std::numeric_limits<double>::quiet_NaN();

  // The best fit with each parameter held at a value, or kFree. It knows nothing of bounds.
  [[nodiscard]] Forecast hold(std::vector<double> values) const;

 private:
  std::vector<double> centre_;
  // In units of scales_, which give the curvature a unit diagonal.
  Eigen::MatrixXd curvature_;
  Eigen::VectorXd gradient_, scales_;
};

}  // namespace hailpinn
