#pragma once

#include "inverse/setup.hpp"

namespace hailpinn {

// A quantity with its derivatives by a record's two start unknowns, then by the coefficients.
struct Graded {
  double value = 0;
  std::vector<double> gradient;
};

// What the fitted motion of one record asks of the structure; per unit mass without a mass.
struct Demand {
  Graded peak_force;  // the largest magnitude of the contact force
  // The kinetic energy that a striker has lost when it leaves, or else the work of the damping.
  Graded absorbed_energy;
};

Demand demand(const Setup& setup, const Estimate& estimate, size_t track);

}  // namespace hailpinn
