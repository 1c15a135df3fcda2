#include "estimation/linearised.hpp"

#include <numeric>

#include "base/error.hpp"
#include "inverse/shooting/shooting.hpp"
#include "estimation/algebra.hpp"
#include "kernels/block_normal.hpp"

namespace hailpinn {

using Eigen::MatrixXd;
using Eigen::VectorXd;

Linearised::Linearised(const Setup& setup, const Estimate& estimate)
    : centre_(estimate.coefficients) {
  Shooting shooting(setup, estimate);
  BlockNormal normal(shooting.layout());
  VectorXd rows(shooting.layout().rows()), step(shooting.unknowns.size());
  shooting.evaluate(shooting.unknowns, rows, normal.jacobians());
  normal.form_grams();

  // The terms may be all but dependent. A firm ridge on them lets the rest be eliminated, and is
  // then taken off again.
  const int terms = setup.terms(), first = shooting.term_index(0);
  const VectorXd diagonal = normal.diagonal(), firm = 1e-4 * diagonal.segment(first, terms);
  for (int digits = 15;; --digits) {
    VectorXd ridge = std::pow(0.1, digits) * diagonal;
    ridge.segment(first, terms) = firm;
    if (rows.allFinite() && normal.factorise(ridge)) break;
    if (digits < 6) throw Failure("the sensitivities of the fitted motion are not finite");
  }
  const VectorXd root = firm.cwiseSqrt();
  MatrixXd inverse(terms, terms);
  for (int j = 0; j < terms; ++j) {
    VectorXd column = root[j] * VectorXd::Unit(step.size(), first + j);
    normal.solve(column);
    inverse.col(j) = root.cwiseProduct(column.segment(first, terms));
  }
  normal.multiply_transposed(rows, step);
  normal.solve(step);
  std::vector<int> all(terms);
  std::iota(all.begin(), all.end(), 0);
  const SubCholesky factor(inverse, all, 1e-20);
  curvature_.resize(terms, terms);
  for (int j = 0; j < terms; ++j) curvature_.col(j) = factor.solve(VectorXd::Unit(terms, j));
  gradient_ = curvature_.lazyProduct(root.cwiseProduct(step.segment(first, terms)));
  curvature_.diagonal().array() -= 1;

  const VectorXd size = curvature_.diagonal().cwiseMax(1e-6).cwiseSqrt();
  curvature_.array() /= size.lazyProduct(size.transpose()).array();
  gradient_.array() /= size.array();
  scales_ = size.cwiseProduct(root);
}

Linearised::Forecast Linearised::hold(std::vector<double> values) const {
  // Below this, a difference between terms is rounding.
  constexpr double kRidge = 1e-11;
  const auto terms = static_cast<int>(values.size());
  std::vector<int> free;
  VectorXd move = VectorXd::Zero(terms);
  for (int j = 0; j < terms; ++j) {
    if (std::isnan(values[j])) free.push_back(j);
    if (!std::isnan(values[j])) move[j] = (values[j] - centre_[j]) * scales_[j];
  }
  move -= SubCholesky(curvature_, free, kRidge).solve(gradient_ + curvature_.lazyProduct(move));
  for (const int j : free) values[j] = centre_[j] + move[j] / scales_[j];
  return {std::move(values), move.dot(2 * gradient_ + curvature_.lazyProduct(move))};
}

}  // namespace hailpinn
