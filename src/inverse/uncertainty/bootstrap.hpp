#pragma once

#include "inverse/identification.hpp"

namespace hailpinn {

enum class Resampling {
  parametric,  // Gaussian noise with the correlation of each trace's residual
  block,       // runs of the residuals themselves, the same for all traces of a record
};

// A fit as plain numbers, which can travel to another rank.
std::vector<double> flatten(const Setup& setup, const Estimate& estimate);
Reading reading_of(Values fit);
Estimate unflatten(const Setup& setup, Values fit);

// Fits the fitted curves plus new noise. Returns the coefficients, then each fitted record's peak
// force, then their absorbed energies; or nothing if the fit fails. It depends on its arguments
// alone.
std::vector<double> replicate(const Problem& problem, Values fit, Resampling resampling,
                              uint64_t seed, int index);

struct BootstrapSummary {
  int failed = 0;
  // The median, the standard deviation, and the 2.5 and 97.5 % points of the replicates.
  std::vector<Interval> terms, peak_force, absorbed_energy;  // the last two by fitted record
  std::vector<Interval> force;  // at each of the displacements, for itself
};

BootstrapSummary summarise(const Problem& problem, Values displacements,
                           std::span<const std::vector<double>> replicates);

// A fit may choose its own terms or units. These carry them at the end of the flattened fit, to
// the problem that replicate() and summarise() are given.
void append_law(const Problem& problem, const Setup& setup, std::vector<double>& fit);
Problem as_fitted(Problem problem, Values fit);

}  // namespace hailpinn
