#include <gtest/gtest.h>

#include "base/random.hpp"
#include "learn/first_order.hpp"
#include "learn/levenberg_marquardt.hpp"
#include "learn/nodes.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

// Rosenbrock's valley, with its minimum at (centre, centre^2). Spare unknowns that no row touches
// make it a wide problem.
struct Valley : LeastSquares {
  Valley(double centre, int spare = 0) : centre(centre) {
    layout_ = {{{.rows = 2, .own = spare, .shared = {0, 1}}}, 2};
    unknowns = VectorXd::Constant(spare + 2, -1.2);
    damping_scale_.setOnes(spare + 2);
  }
  void bound(const Eigen::Vector2d& low, const Eigen::Vector2d& high) {
    lower_ = low;
    upper_ = high;
  }
  void evaluate(const VectorXd& all, VectorXd& rows, std::span<Rows<double>> jacobians) override {
    const Eigen::Vector2d x = all.tail<2>();
    rows << centre - x[0], 10 * (x[1] - x[0] * x[0]);
    if (!jacobians.empty()) jacobians[0].block<2, 2>(0, all.size() - 2) << -1, 0, -20 * x[0], 10;
  }
  double centre;
};

double valley_gradient(const VectorXd& x, VectorXd& gradient) {
  std::array jacobian{Rows<double>(2, 2)};
  VectorXd rows(2);
  Valley(1).evaluate(x, rows, jacobian);
  gradient = 2 * jacobian[0].transpose() * rows;
  return rows.squaredNorm();
}

TEST(LevenbergMarquardt, FindsTheMinimumOfTallAndWideProblems) {
  for (Valley valley : {Valley(1), Valley(-1), Valley(3, 10)}) {
    EXPECT_EQ(levenberg_marquardt(valley, {.absolute_function_tolerance = 1e-24}).ending,
              Ending::converged);
    EXPECT_NEAR(valley.unknowns.tail<1>()[0], valley.centre * valley.centre, 1e-9);
  }
}

TEST(LevenbergMarquardt, StopsAtABound) {
  Valley valley(1);
  valley.bound({-5, -5}, {0.5, 5});
  levenberg_marquardt(valley, {.absolute_function_tolerance = 1e-20});
  EXPECT_EQ(valley.unknowns[0], 0.5);
  EXPECT_NEAR(valley.unknowns[1], 0.25, 1e-8);
}

TEST(FirstOrder, BothFindTheMinimum) {
  const Monitor idle = [](const Progress&) { return Verdict::go_on; };
  VectorXd x = VectorXd::Constant(2, -1.2), y = x;
  adam(valley_gradient, x, 20'000, 3e-3, idle);
  lbfgs(valley_gradient, y, 100, idle);
  EXPECT_NEAR(x[1], 1, 1e-2);
  EXPECT_NEAR(y[1], 1, 1e-8);
}

TEST(FirstOrder, AdamsFirstStepIsTheLearningRate) {
  VectorXd x = VectorXd::Constant(2, -1.2);
  adam(valley_gradient, x, 1, 1e-3, [](const Progress&) { return Verdict::go_on; });
  EXPECT_NEAR(x[0], -1.199, 1e-10);
}

TEST(Lagrange, ReproducesPolynomialsOnAndOffItsPoints) {
  Random random(1, Purpose::data);
  for (const int count : {1, 2, 9, 200}) {
    const Lagrange basis(chebyshev_nodes(count).points);
    const int degree = std::min(count - 1, 8);
    const VectorXd values = basis.points().array().pow(degree);
    const Eigen::Array2d x(random.uniform(), basis.points()[0]);
    Eigen::MatrixXd both;
    basis.weights(x, Eigen::Array2d(2, 2), both);
    for (int i = 0; i < 2; ++i) {
      EXPECT_NEAR(basis.weights(x[i]).dot(values), std::pow(x[i], degree), 1e-13);
      EXPECT_NEAR(both.row(i).dot(values), 2 * std::pow(x[i], degree), 1e-13);
    }
  }
}

TEST(Nodes, FollowADensity) {
  const Nodes nodes = nodes_by_density(8, Eigen::Vector2d(3, 1), 0.5);
  EXPECT_EQ((nodes.points.array() < 0.5).count(), 6);
  EXPECT_DOUBLE_EQ(nodes.points[7], 0.875);
}

}  // namespace
}  // namespace hailpinn
