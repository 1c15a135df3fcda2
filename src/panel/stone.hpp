#pragma once

// A striker with any unilateral law, stepped by the trapezoid rule against a target that gives way.

#include "physics/full_equation.hpp"

namespace hailpinn {

// Where the target will be at the end of a step, and how a force at that instant adds to it.
struct Give {
  double deflection = 0, speed = 0;
  double deflection_by_force = 0, speed_by_force = 0;
};

class Stone {
 public:
  // It refers to the system.
  Stone(const System& system, double v0);

  // Gives the force at the end of the step. Throws Failure if the law has no value there.
  double step(double h, const Give& give);

  [[nodiscard]] double speed() const { return speed_; }
  [[nodiscard]] double force() const { return now_.force; }
  [[nodiscard]] double indentation() const { return now_.y[0]; }
  [[nodiscard]] double closing_speed() const { return now_.y[1]; }
  [[nodiscard]] double deepest() const { return now_.deepest; }
  // When, in a step that has ended the contact, the force ran out.
  [[nodiscard]] double separation();

 private:
  void follow_states(double h, FullEquation::Point& point);

  FullEquation equation_;
  FullEquation::Point now_, before_;
  double gravity_, travel_ = 0, speed_, acceleration_;
  double braking_;  // the deceleration for each newton, which a crushing stone changes
  bool jumps_ = false;
};

}  // namespace hailpinn
