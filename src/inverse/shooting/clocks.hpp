#pragma once

// Records whose time step is known only roughly, because their file rounded it.

#include "inverse/setup.hpp"

namespace hailpinn {

// For each clock that is in doubt, the doubt of each track, which is 0 on another clock. Tracks
// whose steps could be the same share a clock, so more of them do not average its error out.
std::vector<std::vector<double>> doubtful_clocks(const Setup& setup);

// A fit whose tracks' times, loads and knots are stretched about their starts.
class Retimed {
 public:
  // Each track by `factor` times its doubt.
  Retimed(Setup original, Estimate fit, Values doubts, double factor);
  Retimed(const Retimed&) = delete;
  Retimed& operator=(const Retimed&) = delete;
  ~Retimed() = default;

  Setup setup;
  Estimate estimate;

 private:
  std::vector<std::vector<double>> times_;
};

}  // namespace hailpinn
