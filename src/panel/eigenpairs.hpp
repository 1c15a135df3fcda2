#pragma once

// Eigen's solver is slow to compile, so it has this file to itself.

#include <Eigen/Core>

namespace hailpinn {

// Of a x = lambda b x, for a symmetric a and a positive b. The values rise, and x' b x = 1.
std::pair<Eigen::VectorXd, Eigen::MatrixXd> eigenpairs(const Eigen::MatrixXd& a,
                                                       const Eigen::MatrixXd& b);

Eigen::VectorXd eigenvalues(const Eigen::MatrixXd& symmetric);

}  // namespace hailpinn
