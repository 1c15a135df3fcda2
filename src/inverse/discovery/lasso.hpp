#pragma once

#include <Eigen/Core>
#include <vector>

namespace hailpinn {

// Where a coefficient joins or leaves the solution.
struct LassoKnot {
  double penalty = 0;
  Eigen::VectorXd coefficients;
};

// The minimisers of x' gram x / 2 - x' moments + penalty |x|_1, which are straight between knots,
// from the penalty at which all are zero down to none. Exact, by least angle regression. A column
// that depends on those in the solution never joins it.
std::vector<LassoKnot> lasso_path(const Eigen::MatrixXd& gram, const Eigen::VectorXd& moments);

}  // namespace hailpinn
