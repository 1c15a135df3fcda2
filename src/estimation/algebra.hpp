#pragma once

#include <Eigen/Core>

namespace hailpinn {

// For a symmetric matrix that is not negative, however its rows differ in scale. What it leaves
// open comes out vast, and not infinite.
Eigen::MatrixXd solve_positive(const Eigen::MatrixXd& matrix, Eigen::MatrixXd right);
Eigen::MatrixXd inverse_positive(const Eigen::MatrixXd& matrix);

// R with R R' equal to such a matrix.
Eigen::MatrixXd square_root(const Eigen::MatrixXd& matrix);

// The sums of products of their columns, a' b.
Eigen::MatrixXd crossed(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b);
Eigen::MatrixXd product(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b);

}  // namespace hailpinn
