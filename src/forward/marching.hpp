#pragma once

#include "forward/training.hpp"
#include "physics/response.hpp"

namespace hailpinn {

struct MarchGoal {
  double residual;  // the most that a window may leave, against the size of the motion
  double end;       // in scaled time
  // Go on past `end`, but no further than `limit`, until every speed has separated.
  bool until_separation = false;
  double limit = 0;
  std::span<const Path> guesses;  // rough solutions to start from: none, or one for each speed
};

// Fills the model's windows with small separable networks, each started from the end of the last.
// A window is as long as its network can manage. Throws Failure if the law runs away.
void march(Model& model, const Recipe& recipe, const MarchGoal& goal, Random& random,
           LossHistory& history);

}  // namespace hailpinn
