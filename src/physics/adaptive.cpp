#include "physics/adaptive.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/interrupt.hpp"
#include "physics/dormand_prince.hpp"
#include "physics/event_solver.hpp"
#include "physics/scales.hpp"
#include "physics/trajectory.hpp"

namespace hailpinn {

Response solve_adaptive(const System& system, const Shot& shot, double tolerance) {
  if (has_events(system)) return solve_events_adaptively(system, shot, tolerance);
  using Vector = std::array<double, 3>;
  const Law& law = system.law;
  const Scales scales = natural_scales(system, shot);
  const double length = scales.length, speed = scales.speed, end = horizon(shot, scales);
  const bool hysteretic = law.has(kHysteresisTerm);

  // A table may jump at its ends, so each step sees the load from inside itself.
  double from = 0, stop = 0;
  const auto state_of = [&](const Vector& y) {
    return State{length * y[0], speed * y[1], length * y[2]};
  };
  const auto rate = [&](double t, const Vector& y) -> Vector {
    const State state = state_of(y);
    return {state.v / length, -law.at(state, system.load(std::clamp(t, from, stop))).value / speed,
            hysteretic ? law.hysteresis.rate(state).value / length : 0};
  };

  Vector y{shot.u0 / length, shot.v0 / speed, 0}, slope{};
  std::vector<Node> nodes;
  const auto keep = [&](double t) {
    nodes.push_back({t, state_of(y), speed * slope[1], length * slope[2]});
  };
  const auto separated = [&] {
    return system.unilateral() && nodes.size() > 1 && system.contact_margin(state_of(y)) <= 0;
  };

  double t = 0, step = std::min(end, scales.time()) * std::pow(tolerance, 0.2);
  long tries = 0;
  while (t < end && !separated()) {
    const double leg_end = std::min(end, system.load.next_stop(t));
    from = std::nextafter(t, end);
    stop = std::max(from, std::nextafter(leg_end, 0.0));
    slope = rate(t, y);
    keep(t);
    while (t < leg_end && !separated()) {
      check_interrupt(tries++);
      const bool last = step >= leg_end - t;
      const double h = last ? leg_end - t : step;
      const DormandPrince<double, 3> trial(y, slope, t, h, rate);
      double error = 0;
      // The small absolute part keeps the digits of a motion that has decayed.
      for (size_t k = 0; k < y.size(); ++k) {
        const double size = 1e-3 + std::abs(y[k]) + h * std::abs(slope[k]);
        error = std::max(error, std::abs(h * trial.error[k]) / (tolerance * size));
      }
      if (error > 1 || !last) step = next_step(h, error);
      if (t + step == t) throw_runaway(t);
      if (error > 1) continue;
      t = last ? leg_end : t + h;
      y = trial.end;
      slope = trial.end_rate;
      scales.check_bounded(t, state_of(y));
      keep(t);
      // A hundredth of the way through the steps, it is plain if they will be far from enough.
      const bool hopeless =
          nodes.size() == kMostSteps / 100 && !system.unilateral() && t < end / 1000;
      if (nodes.size() > kMostSteps || hopeless) {
        throw TooManySteps(formatted(
            "the reference solver would need over {} steps, and has reached t = {:.4g} s: the "
            "duration is too long, or the law too stiff for any solver but \"newmark\"",
            kMostSteps, t));
      }
    }
  }
  return {system, interpolate(std::move(nodes)), shot.duration};
}

}  // namespace hailpinn
