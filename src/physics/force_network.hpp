#pragma once

// A Hamiltonian network: one hidden layer whose units add up to a potential V(u), and to a damping
// force that has the sign of v. So the energy v^2 / 2 + V(u) cannot grow, whatever was learned.

#include <array>
#include <tuple>
#include <vector>

#include "physics/state.hpp"

namespace hailpinn {

struct ForceNetwork {
  // With w, c and s for a unit's weights, and r(x) = sqrt(x^2 + s^2). The numbers are saved.
  enum class Kind {
    spring,   // V' = w u
    bend,     // V' = w (r(u - c) - r(c)): the stiffness changes by 2 w around u = c
    dashpot,  // w v
    step,     // w v (1 + sign(s) (u - c) / r(u - c)) / 2: damping that sets in, or ends, at u = c
    power,    // w v (1 + (v / s)^2)^c: from dry friction at c = -1/2 to drag at c = 1/2
  };
  using Weights = std::array<double, 3>;

  struct Unit {
    Kind kind = Kind::spring;
    Weights weights{0, 0, 1};  // w, c, s; w is at least 0 in a unit that damps

    [[nodiscard]] bool damps() const { return kind >= Kind::dashpot; }
    // The others have no c and s.
    [[nodiscard]] bool hidden() const { return kind != Kind::spring && kind != Kind::dashpot; }
  };

  static auto members(auto& x) { return std::tie(x.units, x.odd, x.low, x.high, x.fastest); }

  // Weights are numbered through the units in turn.
  [[nodiscard]] const Unit& unit_of(int weight) const { return units[weight / 3]; }
  [[nodiscard]] double weight(int index) const { return unit_of(index).weights[index % 3]; }
  double& weight(int index) { return units[index / 3].weights[index % 3]; }

  std::vector<Unit> units;
  bool odd = false;                       // each unit is joined by its mirror image in u = 0
  double low = 0, high = 0, fastest = 0;  // the displacements and speeds that it was learned on

  [[nodiscard]] double potential(double u) const;
  [[nodiscard, gnu::pure]] Slopes restoring(double u) const;  // V'(u), which is 0 at u = 0
  [[nodiscard, gnu::pure]] Slopes damping(double u, double v) const;
  // The derivatives of a unit's force by its weights.
  [[nodiscard]] Weights by_weights(const Unit& unit, const State& state) const;

  // The largest restoring force within this amplitude, roughly, on the sides that were learned.
  [[nodiscard]] double strength(double amplitude) const;
};

}  // namespace hailpinn
