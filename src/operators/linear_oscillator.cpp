#include "operators/linear_oscillator.hpp"

#include <complex>

namespace hailpinn {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::Matrix2d;

// The matrix that takes a free motion on by a time t.
Matrix2d flow(const LinearOscillator& oscillator, double t) {
  const double half = oscillator.damping / 2;
  // The shift keeps the two roots apart at critical damping.
  const auto gap = std::sqrt(std::complex(half * half - oscillator.stiffness, 1e-12 * half * half));
  const auto slow = std::exp((gap - half) * t), fast = std::exp((-gap - half) * t);
  return (slow + fast).real() / 2 * Matrix2d::Identity() +
         ((slow - fast) / gap).real() / 2 * Matrix2d{{half, 1}, {-oscillator.stiffness, -half}};
}

}  // namespace

DuhamelIntegral::DuhamelIntegral(const LinearOscillator& oscillator, double step)
    : advance_(flow(oscillator, step)) {
  // Simpson's rule, on the Lagrange polynomials of the samples from -2 to 3.
  constexpr int kPanels = 16;
  taps_.setZero();
  for (int i = 0; i <= kPanels; ++i) {
    const double x = static_cast<double>(i) / kPanels;
    const double weight = (i % kPanels == 0 ? 1 : 2 + 2 * (i % 2)) * step / (3 * kPanels);
    const Eigen::Vector2d effect = weight * flow(oscillator, (1 - x) * step).col(1);
    for (int tap = 0; tap < 6; ++tap) {
      double share = 1;
      for (int other = 0; other < 6; ++other)
        share *= other == tap ? 1 : (x + 2 - other) / (tap - other);
      taps_.col(tap) += share * effect;
    }
  }
}

StateHistory DuhamelIntegral::operator()(const ArrayXd& force, State start) const {
  const Index count = force.size(), last = count - 1;
  // Reflecting the force through its ends continues it without a jump or a corner.
  ArrayXd wider(count + 4);
  wider.segment(2, count) = force;
  for (const Index i : {1, 2}) {
    wider[2 - i] = 2 * force[0] - force[std::min(i, last)];
    wider[2 + last + i] = 2 * force[last] - force[last - std::min(i, last)];
  }
  StateHistory history = StateHistory::Zero(count, 2);
  for (int part = 0; part < 2; ++part) {
    for (int tap = 0; tap < 6; ++tap)
      history.col(part).tail(last) += taps_(part, tap) * wider.segment(tap, last);
  }
  double u = history(0, 0) = start.u, v = history(0, 1) = start.v;
  for (Index i = 1; i < count; ++i) {
    const double next = history(i, 0) += advance_(0, 0) * u + advance_(0, 1) * v;
    v = history(i, 1) += advance_(1, 0) * u + advance_(1, 1) * v;
    u = next;
    // A motion that dies away would end in subnormal numbers, which are slow.
    if (std::abs(u) + std::abs(v) < 1e-200) u = v = 0;
  }
  return history;
}

Eigen::ArrayX3d rest_of_law(const Law& law, const Excitation& excitation,
                            const StateHistory& motion) {
  const Index count = motion.rows();
  const ArrayXd none = ArrayXd::Zero(count);
  Eigen::ArrayX4d sum(count, 4);
  law.at(static_cast<int>(count),
         {&motion(0, 0), &motion(0, 1), none.data(), excitation.load.data()},
         {&sum(0, 0), &sum(0, 1), &sum(0, 2), &sum(0, 3)});
  const auto& [stiffness, damping, gain, push] = excitation.oscillator;
  Eigen::ArrayX3d rest(count, 3);
  rest.col(0) = stiffness * motion.col(0) + damping * motion.col(1) -
                gain * excitation.load.head(count) - push - sum.col(0);
  rest.col(1) = stiffness - sum.col(1);
  rest.col(2) = damping - sum.col(2);
  return rest;
}

// The residual is r = u - linear - G rest(u). The error is r + w, where w obeys the law linearised
// along the motion, driven by rest'(u) r.
StateHistory residual_error(const Law& law, const Excitation& excitation,
                            const StateHistory& motion) {
  const LinearOscillator& oscillator = excitation.oscillator;
  const Eigen::ArrayX3d rest = rest_of_law(law, excitation, motion);
  StateHistory error = motion - excitation.linear.topRows(motion.rows()) -
                       DuhamelIntegral(oscillator, excitation.step)(rest.col(0));
  const ArrayXd force = rest.col(1) * error.col(0) + rest.col(2) * error.col(1);
  const ArrayXd stiffness = oscillator.stiffness - rest.col(1);
  const ArrayXd damping = oscillator.damping - rest.col(2);
  // The trapezoidal rule, with its half step stretched so that the resonance keeps its place.
  // ErrorEquation's Gauss stages would need the motion between the samples.
  const double half =
      std::tan(oscillator.frequency() * excitation.step / 2) / oscillator.frequency();
  const ArrayXd yield = (1 + half * (damping + half * stiffness)).inverse();
  double u = 0, v = 0, a = force[0];
  for (Index i = 1; i < motion.rows(); ++i) {
    u += half * (2 * v + half * a);
    v += half * a;
    a = (force[i] - damping[i] * v - stiffness[i] * u) * yield[i];
    error(i, 0) += u += half * half * a;
    error(i, 1) += v += half * a;
  }
  return error;
}

double relative_size(const ArrayXd& error, const ArrayXd& whole) {
  const double size = error.matrix().norm();
  if (!std::isfinite(size)) return INFINITY;
  return size == 0 ? 0 : size / whole.matrix().norm();
}

}  // namespace hailpinn
