#pragma once

// Shots at an oscillator that are planned and not yet fired.

#include "estimation/shot_design.hpp"
#include "inverse/synthetic.hpp"
#include "physics/measured_law.hpp"

namespace hailpinn {

struct Experiment {
  System rough;
  Shot shot;  // but for its speed
  Synthetic sensors;
  std::vector<Unknown> unknown;
  std::optional<MeasuredLaw> earlier;  // from shots that will be fitted along with these

  [[nodiscard]] Truth fired_at(Values speeds) const;
  // It refers to this.
  [[nodiscard]] DesignProblem design_problem() const;
};

}  // namespace hailpinn
