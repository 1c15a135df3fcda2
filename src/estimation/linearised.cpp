#include "estimation/linearised.hpp"

#include <numeric>

#include "base/error.hpp"
#include "estimation/algebra.hpp"
#include "estimation/output_error.hpp"
#include "kernels/block_normal.hpp"

namespace hailpinn {

using Eigen::MatrixXd;
using Eigen::VectorXd;

Linearised::Linearised(const Calibration& at) : centre_(at.values) {
  OutputError problem(at);
  BlockNormal normal(problem.layout());
  VectorXd rows(problem.layout().rows()), step(problem.unknowns.size());
  problem.evaluate(problem.unknowns, rows, normal.jacobians());
  normal.form_grams();

  // The parameters may be all but dependent. A firm ridge on them lets the rest be eliminated, and
  // is then taken off again.
  const int count = at.size(), first = problem.parameter_index(0);
  const VectorXd diagonal = normal.diagonal(), firm = 1e-4 * diagonal.segment(first, count);
  for (int digits = 15;; --digits) {
    VectorXd ridge = std::pow(0.1, digits) * diagonal;
    ridge.segment(first, count) = firm;
    if (rows.allFinite() && normal.factorise(ridge)) break;
    if (digits < 6) throw Failure("the sensitivities of the fitted motion are not finite");
  }
  const VectorXd root = firm.cwiseSqrt();
  MatrixXd inverse(count, count);
  for (int j = 0; j < count; ++j) {
    VectorXd column = root[j] * VectorXd::Unit(step.size(), first + j);
    normal.solve(column);
    inverse.col(j) = root.cwiseProduct(column.segment(first, count));
  }
  normal.multiply_transposed(rows, step);
  normal.solve(step);
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  curvature_ = solve_subset(inverse, all, 1e-20, MatrixXd::Identity(count, count));
  gradient_ = curvature_.lazyProduct(root.cwiseProduct(step.segment(first, count)));
  curvature_.diagonal().array() -= 1;

  const VectorXd size = curvature_.diagonal().cwiseMax(1e-6).cwiseSqrt();
  curvature_.array() /= size.lazyProduct(size.transpose()).array();
  gradient_.array() /= size.array();
  scales_ = size.cwiseProduct(root);
}

Linearised::Forecast Linearised::hold(std::vector<double> values) const {
  // Below this, a difference between parameters is rounding.
  constexpr double kRidge = 1e-11;
  const auto count = static_cast<int>(values.size());
  std::vector<int> free;
  VectorXd move = VectorXd::Zero(count);
  for (int j = 0; j < count; ++j) {
    if (std::isnan(values[j])) free.push_back(j);
    if (!std::isnan(values[j])) move[j] = (values[j] - centre_[j]) * scales_[j];
  }
  move -= solve_subset(curvature_, free, kRidge, gradient_ + curvature_.lazyProduct(move));
  for (const int j : free) values[j] = centre_[j] + move[j] / scales_[j];
  return {std::move(values), move.dot(2 * gradient_ + curvature_.lazyProduct(move))};
}

}  // namespace hailpinn
