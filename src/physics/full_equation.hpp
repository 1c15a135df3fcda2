#pragma once

// The equation of motion with all that a system can have: terms, a typed law with its states and
// its memory, weight, and a contact that opens and closes. It is one first-order system.

#include "physics/response.hpp"

namespace hailpinn {

class FullEquation {
 public:
  // u, u', Bouc-Wen's z, and the typed states.
  using Vector = std::array<double, 3 + Formula::kMostStates>;

  struct Point {
    double t = 0;
    Vector y{};
    double deepest = 0;  // u at its highest turn so far
  };

  // `system` must outlive it. One thread uses it at a time.
  FullEquation(const System& system, const Shot& shot);

  [[nodiscard]] int size() const { return size_; }  // the other entries stay 0
  Vector rate(double t, const Vector& y, double deepest);
  // Of the contact, as of the last rate(): in N, or per unit mass when the system has no mass.
  [[nodiscard]] double force() const { return force_; }

  enum class Method {
    explicit_pair,  // Dormand-Prince
    extrapolation,  // of the linearly implicit midpoint rule, for stiff states
    trapezoid,      // which is Newmark's method, and has no error estimate
  };
  struct Step {
    Point end;
    Vector start_rate, error{};
  };
  Step step(const Point& from, double h, Method method);

 private:
  const System& system_;
  int size_ = 3;
  std::array<double, Formula::first_state + Formula::kMostStates + Formula::kMostParameters>
      inputs_{};
  double force_ = 0;
};

}  // namespace hailpinn
