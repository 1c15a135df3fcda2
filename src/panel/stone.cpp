#include "panel/stone.hpp"

#include "base/error.hpp"
#include "base/roots.hpp"

namespace hailpinn {

Stone::Stone(const System& system, double v0)
    : equation_(system, v0),
      gravity_(system.gravity),
      speed_(v0),
      acceleration_(gravity_),
      braking_(1 / system.mass.value_or(1)) {
  now_.y[1] = v0;
  equation_.complete(now_);
  jumps_ = std::exchange(now_.force, 0) > 0;
}

// Completes a point from its indentation and speed. Each further state weighs its rates at the two
// ends as an exponential decay would, so a stiff one does not ring.
void Stone::follow_states(double h, FullEquation::Point& point) {
  const int size = equation_.size();
  for (int k = 2; k < size; ++k) point.y[k] = now_.y[k];
  for (int pass = 0; size > 2 && pass < 4; ++pass) {
    for (int k = 2; k < size; ++k) {
      equation_.complete(point);
      FullEquation::Point other = point;
      const double change = 1e-6 * (std::abs(point.y[k]) + h * std::abs(point.rate[k])) + 1e-100;
      other.y[k] += change;
      equation_.complete(other);
      const double decay = std::max(h * (point.rate[k] - other.rate[k]) / change, 0.0);
      const double weight = decay < 1e-3 ? 0.5 : -1 / std::expm1(-decay) - 1 / decay;
      point.y[k] += (now_.y[k] + h * std::lerp(now_.rate[k], point.rate[k], weight) - point.y[k]) /
                    (1 + weight * decay);
    }
  }
  equation_.complete(point);
}

double Stone::step(double h, const Give& give) {
  FullEquation::Point next = now_;
  next.t += h;
  // A damper pushes from the first instant, so the first step's force stands for all of it.
  const double weight = std::exchange(jumps_, false) ? 1 : 0.5;
  const auto surplus = [&](double force) {
    const double mean = std::lerp(acceleration_, gravity_ - braking_ * force, weight);
    next.y[0] =
        travel_ + h * (speed_ + h / 2 * mean) - give.deflection - give.deflection_by_force * force;
    next.y[1] = speed_ + h * mean - give.speed - give.speed_by_force * force;
    follow_states(h, next);
    if (std::isnan(next.force))
      throw Failure("the contact law has no value where the stone gets to");
    return std::min(next.force, 1e30) - force;
  };
  double force = 0;
  if (const Probe none{0, surplus(0)}; none.value > 0) {
    // Enough force always parts the two.
    Probe low = none,
          high{now_.force > 0 ? 1.2 * now_.force : std::min(none.value, 1 / (braking_ * h))};
    for (; (high.value = surplus(high.x)) > 0; high.x *= 2) low = high;
    force = find_root(surplus, high, low, 1e-7);
    surplus(force);
    // Where the law jumps, the force may lie between its two values.
    if (next.force > 0) braking_ = (gravity_ - next.rate[1]) / next.force;
  }
  const double acceleration = gravity_ - braking_ * force,
               mean = std::lerp(acceleration_, acceleration, weight);
  travel_ += h * (speed_ + h / 2 * mean);
  speed_ += h * mean;
  acceleration_ = acceleration;
  next.force = force;
  next.deepest = std::max(next.deepest, next.y[0]);
  before_ = std::exchange(now_, next);
  return force;
}

double Stone::separation() {
  double low = 0, high = 1;
  for (int i = 0; i < 12; ++i) {
    const double share = (low + high) / 2;
    FullEquation::Point point = before_;
    for (int k = 0; k < equation_.size(); ++k)
      point.y[k] = std::lerp(before_.y[k], now_.y[k], share);
    equation_.complete(point);
    (point.force > 0 ? low : high) = share;
  }
  return std::lerp(before_.t, now_.t, high);
}

}  // namespace hailpinn
