#pragma once

// What an identification reports. Intervals are at 95 %. Forces and energies are per unit mass when
// the system has no mass.

#include "estimation/joint_problem.hpp"
#include "estimation/autoregression.hpp"
#include "physics/measured_law.hpp"

namespace hailpinn {

inline constexpr double kNotKnown = std::numeric_limits<double>::quiet_NaN();

struct Interval {
  double estimate = kNotKnown, sd = kNotKnown, low = kNotKnown, high = kNotKnown;
};

struct TermResult : Interval {
  Term term = 0;
  bool determined = false;             // the half-width is under half the size of the estimate
  std::string reason;                  // why not
  double before_shooting = kNotKnown;  // the method's own estimate
  double after_shooting = kNotKnown;
};

struct ChannelResult {
  Channel channel = Channel::displacement;
  Interval offset;
  double rmse = kNotKnown;  // of the free run; for a fitted record, also its level of noise
  // The part of the residual that is not white noise, over the RMS of the signal.
  double unexplained = kNotKnown;
  std::vector<double> measured, fitted;  // at RecordResult::time
  std::vector<double> autocorrelation;   // of the residual, from lag 0
  Spectrum spectrum;                     // of the residual
};

struct RecordResult {
  std::string name;
  bool test = false;
  int stretches = 1;            // more than one where a single pass is unstable
  Interval start_time, u0, v0;  // for an impact, the start is first contact
  Interval peak_force, absorbed_energy;
  std::vector<double> time;  // thinned
  std::vector<ChannelResult> channels;
};

// The force at rest over the displacements that the records reach. The band holds the whole curve.
struct ForceCurve {
  std::vector<double> u, force, sd, low, high;
};

// The rise of chi-squared when one coefficient is held and all else is fitted again.
struct Profile {
  std::vector<double> values, deviance;
  double low = -kInfinity, high = kInfinity;  // infinite where it never rises enough
};

struct Identification {
  System system;  // with the fitted law
  bool converged = false;
  bool adequate = true;
  bool methods_agree = true;  // the method's estimate and that of the shooting pass
  std::vector<std::string> notes;

  std::vector<TermResult> terms;         // in the order of Problem::unknown, learned ones last
  std::vector<double> covariance;        // terms x terms
  std::vector<double> clock_covariance;  // the part of that which is not from noise
  std::vector<RecordResult> records;     // in the order of Problem::records
  ForceCurve force_curve;
  std::vector<Profile> profiles;  // by term, if asked for
  History history;

  std::vector<double> fit;  // all that a bootstrap replicate needs
  double fit_seconds = 0;   // to the estimate, without its assessment
  double degrees_of_freedom = 0;

  [[nodiscard]] MeasuredLaw measured_law() const {
    MeasuredLaw law{system,
                    {},
                    covariance,
                    degrees_of_freedom,
                    force_curve.u.front(),
                    force_curve.u.back(),
                    converged && adequate};
    for (const TermResult& term : terms) law.terms.push_back(term.term);
    return law;
  }
};

}  // namespace hailpinn
