#pragma once

// The weak form of the equation. A row is its mean under the hat function of one knot of a sketch,
// which averages out the noise of the acceleration and takes in every sample of a rough load.

#include "inverse/setup.hpp"

namespace hailpinn {

inline int hat_intervals(const Track& track) {
  return std::max(1, static_cast<int>((track.end - track.start.t) / track.sketch.spacing() + 1e-6));
}

// A spline's acceleration is poor at its two ends, so their rows count for this much.
inline constexpr double kEndHatWeight = 0.1;

// Calls visit(k, x, t, weight) at so many even times t, or more for a load, a share x of the way
// from knot k to the next. The weights make a row about 1 for the whole acceleration, and are 0
// across missing samples.
void along_hats(const Track& track, int intervals, int points, auto visit) {
  const Sketch& sketch = track.sketch;
  if (track.load) points = 2 + 2 * static_cast<int>(sketch.spacing() / track.step);
  for (int k = 0; k < intervals; ++k) {
    const int first = index_at(track.time, sketch.knot(k - 0.25)),
              last = index_at(track.time, sketch.knot(k + 1.25));
    const bool seen = count_present(track.traces[0].values.subspan(first, last - first)) > 0;
    for (int i = 0; i < points; ++i) {
      const double x = (i + 0.5) / points;
      visit(k, x, sketch.knot(k + x), seen ? track.half_cycle / track.speed / points : 0);
    }
  }
}

}  // namespace hailpinn
