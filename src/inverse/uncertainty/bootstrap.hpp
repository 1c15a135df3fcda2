#pragma once

#include "estimation/bootstrap.hpp"
#include "inverse/identification.hpp"

namespace hailpinn {

// The problem with the terms and units that its fit chose. The two below take that.
Problem as_fitted(Problem problem, const SavedFit& fit);

// The coefficients, then each fitted record's peak force, then their absorbed energies.
std::vector<double> replicate(const Problem& problem, const SavedFit& fit, Resampling resampling,
                              uint64_t seed, int index);

struct BootstrapSummary {
  int failed = 0;
  // The median, the standard deviation, and the 2.5 and 97.5 % points of the replicates.
  std::vector<Interval> terms, peak_force, absorbed_energy;  // the last two by fitted record
  std::vector<Interval> force;  // at each of the displacements, for itself
};

BootstrapSummary summarise(const Problem& problem, Values displacements,
                           std::span<const std::vector<double>> replicates);

}  // namespace hailpinn
