#pragma once

// From a fit and its covariance to intervals and verdicts. Intervals are at 95 %.

#include "estimation/autoregression.hpp"
#include "estimation/forward_model.hpp"

namespace hailpinn {

class Covariance;
class OutputError;

struct Interval {
  double estimate = kNotKnown, sd = kNotKnown, low = kNotKnown, high = kNotKnown;
};

// Student's 97.5 % point, and the interval that it gives.
double half_width_factor(double degrees_of_freedom);
inline Interval around(double estimate, double sd, double factor) {
  return {estimate, sd, estimate - factor * sd, estimate + factor * sd};
}

// The median, the standard deviation, and the 2.5 and 97.5 % points of sorted draws.
Interval percentile_interval(Values sorted);

struct ParameterResult : Interval {
  bool determined = false;  // the half-width is under half the size of the estimate
  std::string reason;       // why not
};

// A value that is not the optimum is uncertain by its distance from that as well.
ParameterResult assess_parameter(const Covariance& covariance, int parameter, double value);

struct SensorResult {
  Interval offset;
  double rmse = kNotKnown;  // for a fitted record, also its level of noise
  // The part of the residual that is not white noise, over the RMS of the signal.
  double unexplained = kNotKnown;
  std::vector<double> measured, fitted;  // thinned
  std::vector<double> autocorrelation;   // of the residual, from lag 0
  Spectrum spectrum;                     // of the residual
};

// Few enough to plot.
std::vector<double> thinned(Values values);

// The curves and the residual in `rows` of the problem. Samples before `first_scored` do not count.
SensorResult compare_sensor(const OutputError& problem, const Eigen::VectorXd& rows,
                            const FittedRecord& fitted, size_t record, size_t sensor,
                            int first_scored);

// Adds the offset's interval and what is unexplained. `rows` need not be those of the optimum.
SensorResult assess_sensor(Covariance& covariance, const Eigen::VectorXd& rows, size_t record,
                           size_t sensor);

// Those of the model's derived quantities, at these values of the parameters.
std::vector<Interval> assess_derived(Covariance& covariance, Values parameters, size_t record);

}  // namespace hailpinn
