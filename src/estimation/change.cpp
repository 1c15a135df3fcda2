#include "estimation/change.hpp"

#include "estimation/algebra.hpp"

namespace hailpinn {

using Eigen::MatrixXd;
using Eigen::VectorXd;

Change::Change(const VectorXd& before, MatrixXd root, const VectorXd& after, MatrixXd covariance,
               MatrixXd groups, double scatter)
    : root_(std::move(root)),
      covariance_(std::move(covariance)),
      gap_(after - before),
      groups_(std::move(groups)),
      directions_(before.asDiagonal() * groups_) {
  covariance_ += scatter * scatter * product(directions_, directions_.transpose());
}

bool Change::was_clearly_there(int group) const {
  constexpr double kClear = 25;
  const MatrixXd root = groups_.col(group).asDiagonal() * root_;
  MatrixXd doubt = product(root, root.transpose());
  const VectorXd size = directions_.col(group);
  doubt.diagonal() += 1e-12 * size.cwiseAbs2();
  return size.dot(solve_positive(doubt, size).col(0)) > kClear;
}

void Change::make_absolute(int group, int parameter) {
  groups_.col(group).setZero();
  directions_.col(group) = VectorXd::Unit(gap_.size(), parameter);
}

Change::Solution Change::solve(const VectorXd& supposed) const {
  const MatrixXd root =
      (VectorXd::Ones(gap_.size()) + groups_.lazyProduct(supposed)).asDiagonal() * root_;
  const MatrixXd covariance = covariance_ + product(root, root.transpose());
  const auto squares = [&](const VectorXd& gap) {
    return gap.dot(solve_positive(covariance, gap).col(0));
  };
  const MatrixXd solved = solve_positive(covariance, directions_);
  const MatrixXd spread = inverse_positive(crossed(directions_, solved));
  const VectorXd changes = product(spread, crossed(solved, gap_));
  return {changes, spread.diagonal(), squares(gap_), squares(gap_ - product(directions_, changes))};
}

Interval Change::interval(const Solution& best, int group, double factor) const {
  if (!has(group)) return {};
  const auto end = [&](double side) {
    VectorXd supposed = best.changes;
    for (int pass = 0; pass < 4; ++pass) {
      const Solution there = solve(supposed);
      supposed[group] = there.changes[group] + side * factor * std::sqrt(there.variances[group]);
    }
    return supposed[group];
  };
  return {best.changes[group], std::sqrt(best.variances[group]), end(-1), end(1)};
}

}  // namespace hailpinn
