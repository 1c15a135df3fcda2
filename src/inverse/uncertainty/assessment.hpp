#pragma once

// From a fit and its covariance to intervals and verdicts.

#include "estimation/covariance.hpp"
#include "inverse/identification.hpp"

namespace hailpinn {

// At these coefficients, which need not be the optimum.
std::vector<TermResult> assess_terms(const Setup& setup, Values coefficients,
                                     const Covariance& covariance);

std::vector<RigResult> assess_rig(const Setup& setup, const Covariance& covariance);

// Adds each learned term as a factor of 1, and gives the covariance of all the terms. The factor
// stands for the doubt in the weights: it is as uncertain as the least certain part of its force.
std::vector<double> add_learned_terms(const Setup& setup, const Estimate& estimate,
                                      const Covariance& covariance, std::vector<TermResult>& terms);

ForceCurve force_curve(const Setup& setup, const Estimate& estimate, const Covariance& covariance);

// The name, start and times of a record's result.
RecordResult start_result(const Track& track, const Motion& motion);

// With the gain and the sign that the file has.
ChannelResult as_recorded(SensorResult sensor, const Signal& signal);

// `rows` are those of the coefficients, which need not be the optimum.
RecordResult assess_record(const Setup& setup, const Estimate& estimate,
                           const Eigen::VectorXd& rows, size_t track, Covariance& covariance);

}  // namespace hailpinn
