#pragma once

#include <memory>

#include "physics/spline.hpp"

namespace hailpinn {

// The external force F(t).
struct Load {
  enum class Shape { none, half_sine, harmonic, table };

  Shape shape = Shape::none;
  double amplitude = 1;
  double start = 0;      // half sine
  double duration = 0;   // half sine
  double frequency = 0;  // harmonic, in Hz: amplitude x sin(2 pi frequency t + phase)
  double phase = 0;
  std::shared_ptr<const Spline> table;  // times `amplitude`

  [[nodiscard]] double operator()(double t) const { return shape == Shape::none ? 0 : at(t); }
  [[nodiscard]] double peak() const;
  // The times between which it acts; all time if it never does.
  [[nodiscard]] std::array<double, 2> support() const;

  // How far a solver at `t` may go in one step without passing a corner of the load, or more
  // than `samples` of a table. Adaptive steps would otherwise jump over a short pulse.
  [[nodiscard]] double next_stop(double t, int samples = 1) const;

 private:
  [[nodiscard]] double at(double t) const;
};

}  // namespace hailpinn
