#pragma once

// One impact on one mesh, with one rule for its steps.

#include "panel/drive.hpp"
#include "panel/plate.hpp"

namespace hailpinn {

struct Steps {
  double first, longest;
  double growth;  // a step may be this share of the time since the last event

  // Gauges see waves that are too short to change the other peaks.
  Steps(const Pulse& pulse, bool has_gauges, double duration, double level);
};

// Without a duration, it goes on until the panel has swung back under the stone and the stress has
// fallen, or until `latest`. Nothing if it has turned unstable.
std::optional<ShotResult> march(const Plate& plate, const Impact& impact,
                                const std::vector<Gauge>& gauges, const Steps& steps, double latest,
                                int frames);

}  // namespace hailpinn
