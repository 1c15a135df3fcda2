#pragma once

#include "estimation/intervals.hpp"

namespace hailpinn {

// The difference between two estimates of the same parameters, as a relative change of each of some
// groups of them, and a remainder. Records may fix each parameter badly but their combinations
// well, and the covariances know which.
class Change {
 public:
  // `root` times its transpose is the covariance of `before`. A column of `groups` has 1 for the
  // members of a group. `scatter` is by how much a group varies without having changed, as a share.
  Change(const Eigen::VectorXd& before, Eigen::MatrixXd root, const Eigen::VectorXd& after,
         Eigen::MatrixXd covariance, Eigen::MatrixXd groups, double scatter);

  [[nodiscard]] bool has(int group) const { return !directions_.col(group).isZero(0); }
  // A share of something that may have been zero means nothing.
  [[nodiscard]] bool was_clearly_there(int group) const;
  // Has a group's change be an amount that is added to one parameter instead.
  void make_absolute(int group, int parameter);

  struct Solution {
    Eigen::VectorXd changes, variances;  // by group
    double total, remainder;             // chi-squared without and with the changes
  };

  // The error of `before` grows and shrinks with the changes that are supposed.
  [[nodiscard]] Solution solve(const Eigen::VectorXd& supposed) const;
  // Fieller's interval: each end is judged with the variance that holds at that end.
  [[nodiscard]] Interval interval(const Solution& best, int group, double factor) const;

 private:
  Eigen::MatrixXd root_, covariance_;
  Eigen::VectorXd gap_;
  Eigen::MatrixXd groups_;      // 1 where a change multiplies a parameter
  Eigen::MatrixXd directions_;  // what a unit change of each group adds to the parameters
};

}  // namespace hailpinn
