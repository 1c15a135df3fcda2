#pragma once

#include "estimation/forward_model.hpp"

namespace hailpinn {

class Covariance;

// The rise of chi-squared when one parameter is held and all else is fitted again.
struct Profile {
  std::vector<double> values, deviance;
  double low = -kInfinity, high = kInfinity;  // at 95 %; infinite where it never rises enough
};

// The deviance is divided by the covariance's inflation for correlated misfit.
Profile profile(const Covariance& covariance, int parameter);

}  // namespace hailpinn
