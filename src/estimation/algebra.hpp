#pragma once

#include <Eigen/Core>
#include <vector>

namespace hailpinn {

// For a symmetric matrix that is not negative, however its rows differ in scale. What it leaves
// open comes out vast, and not infinite.
Eigen::MatrixXd solve_positive(const Eigen::MatrixXd& matrix, Eigen::MatrixXd right);
Eigen::MatrixXd inverse_positive(const Eigen::MatrixXd& matrix);

// The same within some rows and columns of such a matrix, whose diagonal is near 1. It adds the
// least ridge, from `ridge` up, that makes them positive definite. The solution is 0 in the other
// rows.
Eigen::MatrixXd solve_subset(const Eigen::MatrixXd& matrix, const std::vector<int>& chosen,
                             double ridge, Eigen::MatrixXd right);

// R with R R' equal to such a matrix.
Eigen::MatrixXd square_root(const Eigen::MatrixXd& matrix);

// Of its Cholesky factorisation. Their product is the determinant.
Eigen::VectorXd pivots(const Eigen::MatrixXd& matrix);

// The sums of products of their columns, a' b.
Eigen::MatrixXd crossed(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b);
Eigen::MatrixXd product(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b);

}  // namespace hailpinn
