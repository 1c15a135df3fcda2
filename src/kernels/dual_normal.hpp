#pragma once

#include "kernels/pack.hpp"

namespace hailpinn {

// A wide network has far more weights than rows. Then (J'J + d S)^-1 J' r is cheaper to get as
// S^-1 J' (J S^-1 J' + d)^-1 r, whose matrix has the size of the rows.
class DualNormal {
 public:
  DualNormal(int rows, int columns);

  void form_gram(const Rows<double>& jacobian, const Eigen::VectorXd& damping_scale);
  bool factorise(double damping);
  void solve(const Eigen::VectorXd& rows, Eigen::VectorXd& move);

 private:
  Rows<double> flipped_, gram_, factor_;  // flipped_ = S^-1/2 J'
  Eigen::VectorXd scale_, dual_;
};

}  // namespace hailpinn
