#pragma once

// The linear oscillator that an operator over loads starts from, and its exact response.

#include <Eigen/Core>
#include <numbers>

#include "physics/law.hpp"

namespace hailpinn {

// Displacement and velocity at even times.
using StateHistory = Eigen::ArrayX2d;

inline State state_at(const StateHistory& history, Eigen::Index i) {
  return {history(i, 0), history(i, 1)};
}

// u'' + damping u' + stiffness u = gain F + push
struct LinearOscillator {
  double stiffness = 1, damping = 0, gain = 1, push = 0;

  [[nodiscard]] double frequency() const { return std::sqrt(stiffness); }  // in rad/s
  [[nodiscard]] double period() const { return 2 * std::numbers::pi / frequency(); }
  [[nodiscard]] double ratio() const { return damping / (2 * frequency()); }
};

// Convolution with the impulse response. It is a recursion in time, exact for a force
// that is a quintic through the six nearest samples.
class DuhamelIntegral {
 public:
  DuhamelIntegral(const LinearOscillator& oscillator, double step);

  // `force` is the whole right-hand side.
  [[nodiscard]] StateHistory operator()(const Eigen::ArrayXd& force, State start = {}) const;

 private:
  Eigen::Matrix2d advance_;
  Eigen::Matrix<double, 2, 6> taps_;
};

// A load at even times, with the oscillator's response to it. Both go on past `count`, as far as
// the Fourier transform needs.
struct Excitation {
  LinearOscillator oscillator;
  double step = 0;
  Eigen::Index count = 0;
  Eigen::ArrayXd load;
  StateHistory linear;
};

// What the law adds to the right-hand side of the oscillator's equation along a motion, with its
// derivatives by u and v: three columns.
Eigen::ArrayX3d rest_of_law(const Law& law, const Excitation& excitation,
                            const StateHistory& motion);

// How far `motion` lies from the law's own response, from its residual alone: one step of Newton's
// method on the integral equation. Newton's step is exact to first order in that distance.
StateHistory residual_error(const Law& law, const Excitation& excitation,
                            const StateHistory& motion);

// The norm of a displacement's error over that of the displacement; 0 where both are nothing.
double relative_size(const Eigen::ArrayXd& error, const Eigen::ArrayXd& whole);

}  // namespace hailpinn
