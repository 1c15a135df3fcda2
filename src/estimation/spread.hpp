#pragma once

// From the uncertainty of a law to that of anything computed with it.

#include <Eigen/Core>
#include <functional>

#include "inverse/identification.hpp"

namespace hailpinn {

// Its columns are independent changes of the estimated coefficients, of one standard deviation.
Eigen::MatrixXd covariance_root(const MeasuredLaw& law);
Eigen::MatrixXd covariance_of(const MeasuredLaw& law);
Law shifted(const MeasuredLaw& law, const Eigen::VectorXd& change);
// With all terms of one role times a factor.
Law scaled(Law law, Role role, double factor);

// The distribution of one quantity: Student's, or that of some draws.
class Spread {
 public:
  Spread(double estimate, double sd, double degrees_of_freedom);
  Spread(double estimate, std::vector<double> draws);

  [[nodiscard]] const Interval& interval() const { return interval_; }  // at 95 %
  [[nodiscard]] double chance_above(double limit) const;

 private:
  Interval interval_;
  double degrees_ = 0;
  std::vector<double> sorted_;
};

struct Sampling {
  int draws = 4000;
  uint64_t seed = 1;
};

// `quantities` gives `estimates` for the law itself, and may give infinities for another.
// Differences under `resolution` are taken for its rounding. A few laws are drawn first, and the
// rest only if the quantities are not linear in the coefficients.
std::vector<Spread> propagate(const MeasuredLaw& law,
                              const std::function<Eigen::VectorXd(const Law&)>& quantities,
                              const Eigen::VectorXd& estimates, const Eigen::VectorXd& resolution,
                              const Sampling& sampling);

}  // namespace hailpinn
