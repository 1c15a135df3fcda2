#pragma once

// From the uncertainty of some parameters to that of anything computed with them.

#include "base/random.hpp"
#include "estimation/intervals.hpp"

namespace hailpinn {

// The distribution of one quantity: Student's, or that of some draws.
class Spread {
 public:
  Spread(double estimate, double sd, double degrees_of_freedom);
  Spread(double estimate, std::vector<double> draws);

  [[nodiscard]] const Interval& interval() const { return interval_; }  // at 95 %
  [[nodiscard]] double chance_above(double limit) const;
  [[nodiscard]] double draw(Random& random) const;

 private:
  Interval interval_;
  double degrees_ = 0;
  std::vector<double> sorted_;
};

struct Sampling {
  int draws = 4000;
  uint64_t seed = 1;
};

// `quantities` takes a change of the parameters. It gives `estimates` for none, and may give
// infinities. Differences under `resolution` are taken for its rounding. A few changes are drawn
// first, and the rest only if the quantities are not linear in them.
std::vector<Spread> propagate(
    const Eigen::MatrixXd& covariance, double degrees_of_freedom,
    const std::function<Eigen::VectorXd(const Eigen::VectorXd&)>& quantities,
    const Eigen::VectorXd& estimates, const Eigen::VectorXd& resolution, const Sampling& sampling);

}  // namespace hailpinn
