#include "estimation/algebra.hpp"

#include <Eigen/Cholesky>

namespace hailpinn {
namespace {

using Eigen::MatrixXd;

// Coefficients differ by many decades, and their correlations may be all but 1.
struct Balanced {
  Eigen::VectorXd sizes;
  Eigen::LDLT<MatrixXd> factors;

  explicit Balanced(const MatrixXd& matrix)
      : sizes(matrix.diagonal().cwiseMax(1e-200).cwiseSqrt()) {
    MatrixXd unit = matrix.cwiseQuotient(sizes.lazyProduct(sizes.transpose()));
    // Exact ones, so that rounding does not choose the first pivot, and with it the root.
    unit.diagonal() = unit.diagonal().array().round() + 1e-14;
    factors.compute(unit);
  }
};

}  // namespace

MatrixXd solve_positive(const MatrixXd& matrix, MatrixXd right) {
  const Balanced balanced(matrix);
  Eigen::VectorXd solved;
  for (auto column : right.colwise()) {
    solved = balanced.factors.solve(Eigen::VectorXd(column.cwiseQuotient(balanced.sizes)));
    column = solved.cwiseQuotient(balanced.sizes);
  }
  return right;
}

MatrixXd inverse_positive(const MatrixXd& matrix) {
  return solve_positive(matrix, MatrixXd::Identity(matrix.rows(), matrix.cols()));
}

MatrixXd solve_subset(const MatrixXd& matrix, const std::vector<int>& chosen, double ridge,
                      MatrixXd right) {
  if (chosen.empty()) return MatrixXd::Zero(right.rows(), right.cols());
  Eigen::LDLT<MatrixXd> factors;
  do {
    MatrixXd part = matrix(chosen, chosen);
    part.diagonal().array() += ridge;
    factors.compute(part);
  } while (!(factors.vectorD().minCoeff() > 0) && (ridge *= 100) < 100);
  Eigen::VectorXd solved;
  for (auto column : right.colwise()) {
    solved = factors.solve(Eigen::VectorXd(column(chosen)));
    column.setZero();
    column(chosen) = solved;
  }
  return right;
}

MatrixXd square_root(const MatrixXd& matrix) {
  if (matrix.size() == 0) return matrix;
  const auto [sizes, factors] = Balanced(matrix);
  const MatrixXd lower =
      MatrixXd(factors.matrixL()) * factors.vectorD().cwiseMax(0).cwiseSqrt().asDiagonal();
  return sizes.asDiagonal() * MatrixXd(factors.transpositionsP().transpose() * lower);
}

Eigen::VectorXd pivots(const MatrixXd& matrix) { return Eigen::LDLT<MatrixXd>(matrix).vectorD(); }

// Every matrix here has only a few columns, too few for a blocked product to pay.
MatrixXd crossed(const MatrixXd& a, const MatrixXd& b) { return a.transpose().lazyProduct(b); }
MatrixXd product(const MatrixXd& a, const MatrixXd& b) { return a.lazyProduct(b); }

}  // namespace hailpinn
