#pragma once

#include "physics/response.hpp"

namespace hailpinn {

// Where an integrator stands after a step.
struct Node {
  double t;
  State state;
  double a;
  double z_rate;
};

inline constexpr size_t kMostSteps = 10'000'000;

// Cubic Hermite interpolation, at the share x of a step of length h.
struct ValueAndRate {
  double value, rate;
};
inline double cubic_between(ValueAndRate from, ValueAndRate to, double h, double x) {
  const double miss = to.value - from.value - h * from.rate, turn = h * (to.rate - from.rate);
  return from.value + x * (h * from.rate + x * (3 * miss - turn + x * (turn - 2 * miss)));
}

// Quintic Hermite interpolation, between two nodes or between all.
State between(const Node& from, const Node& to, double t);
// The path remembers where it was last asked, so one thread uses it at a time.
Path interpolate(std::vector<Node> nodes);

}  // namespace hailpinn
