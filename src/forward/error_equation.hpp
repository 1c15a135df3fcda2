#pragma once

// If r is what a curve leaves of the equation u'' + f(u, u', z) = 0, its error e obeys
//   e'' + (df/du) e + (df/dv) e' + (df/dz) e_z = r
// to first order. That is linear, and is integrated by Gauss collocation on panels.

#include <optional>

#include "learn/gauss_panel.hpp"
#include "physics/law.hpp"

namespace hailpinn {

// So many consecutive panels are solved side by side. Spare ones have a length of 0.
inline constexpr int kErrorPanels = 16;
using PanelValues = Eigen::Array<double, kErrorPanels, 1>;
using StageValues = Eigen::Array<double, kErrorPanels, 3>;

struct ErrorEquation {
  // With z' = g(u', z), e_z' = residual + (dg/dv) e' + (dg/dz) e_z.
  struct Hysteresis {
    StageValues force_by_z, residual, by_v, by_z;
  };

  StageValues residual, by_u, by_v;
  std::optional<Hysteresis> hysteresis;

  struct Solution {
    StageValues u, v;  // e and e'
    State end;
  };
  [[nodiscard]] Solution integrate(const PanelValues& lengths, State start = {}) const;
};

}  // namespace hailpinn
