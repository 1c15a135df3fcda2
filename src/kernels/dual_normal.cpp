#include "kernels/dual_normal.hpp"

#include "kernels/dense.hpp"

namespace hailpinn {

DualNormal::DualNormal(int rows, int columns)
    : flipped_(padded_zeros<double>(columns, rows)),
      gram_(padded_zeros<double>(rows, rows)),
      dual_(rows) {}

void DualNormal::form_gram(const Rows<double>& jacobian, const Eigen::VectorXd& damping_scale) {
  scale_ = damping_scale.array().rsqrt();
  flipped_.leftCols(dual_.size()) =
      scale_.asDiagonal() * jacobian.leftCols(scale_.size()).transpose();
  gram(flipped_, dual_.size(), gram_);
}

bool DualNormal::factorise(double damping) {
  factor_ = gram_;
  factor_.diagonal().array() += damping;
  return eliminate(factor_, dual_.size(), dual_.size());
}

void DualNormal::solve(const Eigen::VectorXd& rows, Eigen::VectorXd& move) {
  dual_ = rows;
  solve_forward(factor_, dual_.size(), dual_.size(), dual_.data());
  solve_back(factor_, dual_.size(), dual_.size(), dual_.data());
  move.noalias() = flipped_.leftCols(dual_.size()) * dual_;
  move.array() *= scale_.array();
}

}  // namespace hailpinn
