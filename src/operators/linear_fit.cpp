#include "operators/linear_fit.hpp"

#include <Eigen/Cholesky>

#include "base/interrupt.hpp"
#include "base/roots.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;

// Enough for four numbers.
constexpr Index kLongest = 30'000, kMostExamples = 32;

// The gain, the push and the starts enter linearly, so they are solved for at each trial.
double misfit(std::span<const LoadExample> examples, double step, std::optional<double> push,
              LinearOscillator& trial) {
  check_interrupt();
  const DuhamelIntegral duhamel(trial, step);
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();  // of gain, push and the data
  for (const LoadExample& example : examples) {
    const Index count = std::min(kLongest, example.load.size());
    Eigen::ArrayXXd columns = Eigen::ArrayXXd::Zero(count, push ? 3 : 5);
    columns.col(0) = duhamel(example.load.head(count)).col(0);
    columns.col(2) = example.motion.col(0).head(count);
    if (push) {
      if (push != 0) columns.col(2) -= duhamel(ArrayXd::Constant(count, *push)).col(0);
    } else {
      columns.col(3) = duhamel(columns.col(1), {1, 0}).col(0);
      columns.col(4) = duhamel(columns.col(1), {0, trial.frequency()}).col(0);
      columns.col(1) = 1 / trial.stiffness;
    }
    const Eigen::MatrixXd rows =
        (columns.abs() < 1e-100).select(0, columns).colwise() * example.weight.head(count).sqrt();
    const Eigen::MatrixXd own = rows.transpose().lazyProduct(rows);
    normal += own.topLeftCorner<3, 3>();
    if (push) continue;
    const Eigen::Matrix2d starts = own.bottomRightCorner<2, 2>();
    const Eigen::Matrix<double, 2, 3> link = own.bottomLeftCorner<2, 3>();
    for (int j = 0; j < 3; ++j)
      normal.col(j) -= link.transpose() * solve_normal(starts, link.col(j));
  }
  const Eigen::Vector2d right = normal.topRightCorner<2, 1>();
  const Eigen::Vector2d best = solve_normal(normal.topLeftCorner<2, 2>(), right);
  trial.gain = best[0];
  trial.push = push.value_or(best[1]);
  return normal(2, 2) - best.dot(right);
}

}  // namespace

Eigen::Vector2d solve_normal(const Eigen::Matrix2d& normal, const Eigen::Vector2d& right) {
  return normal.ldlt().solve(right);
}

LinearOscillator fit_oscillator(std::span<const LoadExample> examples, double step,
                                std::optional<double> push) {
  examples = examples.first(std::min<size_t>(kMostExamples, examples.size()));
  Index longest = 0;
  for (const LoadExample& example : examples) longest = std::max(longest, example.load.size());
  LinearOscillator trial;
  // By the logarithms of the frequency and the damping ratio.
  const auto at = [&](double frequency, double ratio) {
    trial = {std::exp(2 * frequency), 2 * std::exp(frequency + ratio)};
    return misfit(examples, step, push, trial);
  };
  constexpr double kStride = 0.2;
  const double highest = std::log(2 / step);
  const double span = std::log(static_cast<double>(std::min(longest, kLongest)));
  double ratio = std::log(0.1);
  Probe frequency{highest, INFINITY};
  for (int i = 0; i * kStride < span; ++i) {
    const Probe tried{highest - i * kStride, at(highest - i * kStride, ratio)};
    if (tried.value < frequency.value) frequency = tried;
  }
  for (int round = 0; round < 20; ++round) {
    const double before = frequency.value;
    frequency = find_minimum([&](double x) { return at(x, ratio); }, frequency.x - kStride,
                             frequency.x + kStride, 1e-4);
    const Probe damping =
        find_minimum([&](double x) { return at(frequency.x, x); }, std::max(ratio - 1.5, -8.0),
                     std::min(ratio + 1.5, 2.0), 1e-3);
    ratio = damping.x;
    frequency.value = damping.value;
    if (!(damping.value < 0.999 * before)) break;
  }
  at(frequency.x, ratio);
  return trial;
}

}  // namespace hailpinn
