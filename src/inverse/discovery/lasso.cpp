#include "inverse/discovery/lasso.hpp"

#include <algorithm>

#include "estimation/algebra.hpp"

namespace hailpinn {

using Eigen::MatrixXd;
using Eigen::VectorXd;

std::vector<LassoKnot> lasso_path(const MatrixXd& gram, const VectorXd& moments) {
  constexpr double kDependent = 1e-10;
  const auto count = static_cast<int>(moments.size());
  int changed = 0;
  LassoKnot knot{moments.cwiseAbs().maxCoeff(&changed), VectorXd::Zero(count)};
  std::vector<LassoKnot> path{knot};
  std::vector<int> active{changed};
  while (knot.penalty > 0 && std::ssize(path) < 8L * count) {
    // Each active column's correlation with the residual is the penalty, and falls with it.
    const VectorXd correlations = moments - gram.lazyProduct(knot.coefficients);
    const VectorXd direction = solve_subset(gram, active, 1e-16, correlations.cwiseSign());
    const MatrixXd explained = solve_subset(gram, active, 1e-16, gram);
    const VectorXd fall = gram.lazyProduct(direction);

    double stride = knot.penalty;
    int next = -1;
    const auto meet = [&](int j, double distance) {
      // The column that has just changed sides is still at the edge, but for rounding.
      const double least = j == changed ? 1e-9 * knot.penalty : 0;
      if (distance > least && distance < stride) std::tie(stride, next) = std::pair{distance, j};
    };
    for (int j = 0; j < count; ++j) {
      if (std::ranges::count(active, j) > 0) {
        meet(j, -knot.coefficients[j] / direction[j]);
        continue;
      }
      const double own = gram(j, j) - gram.col(j).dot(explained.col(j));
      if (!(own > kDependent * gram(j, j))) continue;
      for (const int side : {-1, 1})
        meet(j, (knot.penalty - side * correlations[j]) / (1 - side * fall[j]));
    }
    knot.coefficients += stride * direction;
    knot.penalty -= stride;
    changed = next;
    if (next >= 0) {
      knot.coefficients[next] = 0;
      if (std::erase(active, next) == 0) active.push_back(next);
    }
    path.push_back(knot);
  }
  return path;
}

}  // namespace hailpinn
