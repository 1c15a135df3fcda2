#pragma once

// Where the cells go. They are small at the disc and beside supports, and elsewhere fit the
// shortest waves that can matter.

#include "panel/drive.hpp"
#include "panel/mesh.hpp"

namespace hailpinn {

struct Grading {
  std::array<std::vector<double>, 2> knots;
  std::array<bool, 2> mirrored{};

  [[nodiscard]] Mesh mesh() const {
    return {{Side(knots[0], mirrored[0]), Side(knots[1], mirrored[1])}};
  }
};

// Cells shrink in proportion to `level`, which is 1 for the coarsest. Without a duration, the waves
// reach all of the panel.
Grading grade_for_shot(const Panel& panel, const Laminate& laminate, const Impact& impact,
                       const std::vector<Gauge>& gauges, const Pulse& pulse, double level);

// For the lowest natural frequencies.
Grading grade_for_modes(const Panel& panel);

}  // namespace hailpinn
