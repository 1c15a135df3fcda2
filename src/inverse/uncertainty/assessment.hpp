#pragma once

// From a fit and its covariance to intervals and verdicts.

#include "estimation/covariance.hpp"
#include "inverse/identification.hpp"

namespace hailpinn {

// Student's 97.5 % point.
double half_width_factor(double degrees_of_freedom);

std::vector<TermResult> assess_terms(const Setup& setup, const Estimate& estimate,
                                     const Estimate& optimum, const Covariance& covariance);

// Adds each learned term as a factor of 1, and gives the covariance of all the terms. The factor
// stands for the doubt in the weights: it is as uncertain as the least certain part of its force.
std::vector<double> add_learned_terms(const Setup& setup, const Estimate& estimate,
                                      const Covariance& covariance, std::vector<TermResult>& terms);

ForceCurve force_curve(const Setup& setup, const Estimate& estimate, const Covariance& covariance);

// `rows` are those of the estimate, which need not be the optimum that the covariance is of.
RecordResult assess_record(const Setup& setup, const Estimate& estimate,
                           const Eigen::VectorXd& rows, size_t track, Covariance& covariance);

// The curves and residuals of a record. Samples before `first_scored` do not count.
RecordResult compare(const Setup& setup, const Estimate& estimate, size_t track,
                     const Shooting& shooting, const Eigen::VectorXd& rows, int first_scored);

}  // namespace hailpinn
