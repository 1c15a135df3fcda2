#include "panel/eigenpairs.hpp"

#include <Eigen/Eigenvalues>

namespace hailpinn {

std::pair<Eigen::VectorXd, Eigen::MatrixXd> eigenpairs(const Eigen::MatrixXd& a,
                                                       const Eigen::MatrixXd& b) {
  const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXd> solver(a, b);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Eigen::VectorXd eigenvalues(const Eigen::MatrixXd& symmetric) {
  return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(symmetric, Eigen::EigenvaluesOnly)
      .eigenvalues();
}

}  // namespace hailpinn
