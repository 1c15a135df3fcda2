#pragma once

// The equation of motion with all that a system can have: terms, a typed law with its states and
// its memory, weight, and a contact that opens and closes. It is one first-order system.

#include "physics/dormand_prince.hpp"
#include "physics/response.hpp"

namespace hailpinn {

// Those beyond u and u': Bouc-Wen's z if the terms have it, and then the typed states.
inline int further_states(const System& system) {
  return (system.law.has(kHysteresisTerm) ? 1 : 0) +
         (system.formula ? system.formula->states() : 0);
}

// Whether the force depends on u_max.
inline bool remembers(const System& system) { return system.formula && system.formula->remembers; }

class FullEquation {
 public:
  static constexpr int kMostSize = 3 + Formula::kMostStates;
  using Vector = std::array<double, kMostSize>;  // u, u' and the further states

  struct Point {
    double t = 0;
    double deepest = 0;  // u at its highest turn so far
    double force = 0;    // of the contact: in N, or per unit mass when the system has no mass
    Vector y{}, rate{};

    [[nodiscard]] State state() const { return {y[0], y[1], y[2]}; }
    [[nodiscard]] Sample sample() const { return {t, y[0], y[1], rate[1], force}; }
  };

  // What a unilateral law does to a striker that is leaving. A network needs it to go on acting,
  // so that its curve is smooth at separation.
  enum class Leaving { free, held };

  // `system` must outlive it. One thread uses it at a time.
  FullEquation(const System& system, double v0, Leaving leaving = Leaving::free);

  [[nodiscard]] int size() const { return size_; }  // the other entries are not used
  void set_start_speed(double v0) { inputs_[Formula::v0] = v0; }
  // Works out the rate and the force from the rest of the point.
  void complete(Point& point);

  // The slopes of each rate, for a typed law. One with no finite value is 0.
  struct Tangent {
    std::array<Vector, kMostSize> by_y;
    Vector by_deepest;
  };
  void complete(Point& point, Tangent& tangent);

  enum class Method {
    explicit_pair,  // Dormand-Prince
    extrapolation,  // of the linearly implicit midpoint rule, for stiff states
    trapezoid,      // which is Newmark's method, and has no error estimate
  };
  struct Step {
    Point end;
    Vector error{};
  };
  // Both points are complete. A load may jump at either end, and is seen from inside the step.
  void step(const Point& from, double h, Method method, Step& step);

 private:
  // Size is that of the system, or 0 for any.
  template <int Size = 0>
  bool apply(const MachineCode* code, double t, const Vector& y, double deepest, Vector& rate);
  template <int Size>
  void explicit_step(const Point& from, double h, Step& step);
  bool short_trapezoid(const Point& from, double h, Point& end);
  void implicit_step(const Point& from, double h, Method method, Step& step);

  const System& system_;
  Leaving leaving_;
  int size_, first_typed_;
  bool has_terms_ = false;  // apart from a constant and the load
  double mass_, per_mass_, force_ = 0;
  double latest_load_ = INFINITY;
  const MachineCode* code_ = nullptr;
  const FormulaSlopes* slopes_ = nullptr;
  std::array<double, Formula::kMostInputs> inputs_{};
  std::vector<double> outputs_;
  DormandPrince<double, kMostSize> pair_{};
};

}  // namespace hailpinn
