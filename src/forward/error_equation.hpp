#pragma once

// If r is what a curve leaves of the equation u'' + f(u, u', z) = 0, its error e obeys
//   e'' + (df/du) e + (df/dv) e' + (df/dz) e_z = r
// to first order. That is linear, and is integrated by Gauss collocation on panels.

#include <vector>

#include "learn/gauss_panel.hpp"
#include "physics/full_equation.hpp"

namespace hailpinn {

// So many consecutive panels are solved side by side. Spare ones have a length of 0.
inline constexpr int kErrorPanels = 16;
using PanelValues = Eigen::Array<double, kErrorPanels, 1>;
using StageValues = Eigen::Array<double, kErrorPanels, 3>;

struct ErrorEquation {
  // With z' = g(u, u', z), e_z' = residual + (dg/du) e + (dg/dv) e' + (dg/dz) e_z.
  struct FurtherState {
    StageValues force_by_z, residual, by_u, by_v;
    std::vector<StageValues> by_z;  // of every further state
  };

  StageValues residual, by_u, by_v;
  std::vector<FurtherState> further;

  struct Solution {
    StageValues u, v;  // e and e'
    FullEquation::Vector end;
  };
  [[nodiscard]] Solution integrate(const PanelValues& lengths,
                                   FullEquation::Vector start = {}) const;
};

}  // namespace hailpinn
