#pragma once

// What an identification reports. Intervals are at 95 %. Forces and energies are per unit mass when
// the system has no mass.

#include "estimation/intervals.hpp"
#include "estimation/joint_problem.hpp"
#include "estimation/profile.hpp"
#include "inverse/setup.hpp"
#include "physics/measured_law.hpp"

namespace hailpinn {

struct TermResult : ParameterResult {
  Term term = 0;
  double before_shooting = kNotKnown;  // the method's own estimate
  double after_shooting = kNotKnown;
};

struct ChannelResult : SensorResult {
  Channel channel = Channel::displacement;
  Interval gain, drift;  // with their signs, and per second; not known where there is none
};

// A parameter that records share beside the law.
struct RigResult : Interval {
  std::string name, units;
};

struct RecordResult {
  std::string name;
  bool test = false;
  int stretches = 1;            // more than one where a single pass is unstable
  Interval start_time, u0, v0;  // for an impact, the start is first contact
  Interval peak_force, absorbed_energy;
  Interval mass;             // of the striker, where the record states it
  int contacts = 1;          // with its bounces
  std::vector<double> time;  // thinned
  std::vector<ChannelResult> channels;
};

// The force at rest over the displacements that the records reach. The band holds the whole curve.
struct ForceCurve {
  std::vector<double> u, force, sd, low, high;
};

// All that another rank needs, beside the problem, to take a fit up. A fit may have chosen its own
// terms or units.
struct SavedFit {
  Reading reading = Reading::plain;
  bool const_holds_offset = true;
  std::vector<Unknown> unknown;
  std::shared_ptr<const ForceNetwork> network;
  Estimate estimate;
  int rival = -1;  // in Problem::rivals, if the law is one of them
  Findings findings;
  std::vector<Spike> spikes;
  Guess guess;

  static auto members(auto& x) {
    return std::tie(x.reading, x.const_holds_offset, x.unknown, x.network, x.estimate, x.rival,
                    x.findings, x.spikes, x.guess);
  }
};

struct Identification {
  System system;  // with the fitted law
  bool converged = false;
  bool adequate = true;
  bool methods_agree = true;  // the method's estimate and that of the shooting pass
  std::vector<std::string> notes;
  double misfit = 0;                     // the share of the signals that is left beyond white noise
  std::vector<std::string> rig_effects;  // that were found, and not stated
  std::string better_law;                // if one explains most of that misfit
  MeasuredLaw backing;  // what measured_law() has beside the law and its covariance

  std::vector<TermResult> terms;              // in the order of Problem::unknown, learned ones last
  std::vector<double> covariance;             // terms x terms
  std::vector<double> systematic_covariance;  // the part of that which is not from noise
  std::vector<RecordResult> records;          // in the order of Problem::records
  std::vector<RigResult> rig;
  ForceCurve force_curve;
  std::vector<Profile> profiles;  // by term, if asked for
  History history;

  SavedFit fit;
  double fit_seconds = 0;  // to the estimate, without its assessment
  double degrees_of_freedom = 0;

  [[nodiscard]] MeasuredLaw measured_law() const {
    MeasuredLaw law = backing;
    std::tie(law.system, law.covariance, law.degrees_of_freedom) =
        std::tie(system, covariance, degrees_of_freedom);
    law.u_low = force_curve.u.front();
    law.u_high = force_curve.u.back();
    law.adequate = converged && adequate;
    for (const TermResult& term : terms) law.terms.push_back(term.term);
    return law;
  }
};

}  // namespace hailpinn
