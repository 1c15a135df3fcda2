#pragma once

// A method takes a setup to an estimate with no starting values. Shooting then refines it.

#include <cstdint>

#include "estimation/joint_problem.hpp"
#include "inverse/setup.hpp"

namespace hailpinn {

// Networks and coefficients in one least-squares problem, from all-zero coefficients.
Estimate fit_networks(const Setup& setup, uint64_t seed, History& history);

// Linear least squares on the weak form of the equation along the sketches.
Estimate regress(const Setup& setup, uint64_t seed, History& history);

// Its rows. The columns are the unknown terms, and last the acceleration with the known terms.
Eigen::MatrixXd weak_form(const Setup& setup);

}  // namespace hailpinn
