#pragma once

#include <vector>

#include "base/record.hpp"
#include "physics/system.hpp"

namespace hailpinn {

// A law with what its measurement says about it. One that was typed in has only the system.
struct MeasuredLaw {
  System system;
  std::vector<Term> terms;         // whose numbers are uncertain
  std::vector<double> covariance;  // terms x terms
  double degrees_of_freedom = 1e9;
  std::optional<double> u_low, u_high;                // the displacements that the records reached
  bool adequate = true;                               // the fit converged and explained its records
  std::optional<double> fastest, lightest, heaviest;  // of the records' strikers

  // What follows is only of records from a real rig, whose law has no known form.
  std::optional<double> misfit;  // the standard deviation, as a share, that it adds to any result
  double tolerance = 0;          // of speed, mass and gain together, as a share
  // This law as fitted with those tolerances, and then others that fit about as well.
  std::vector<MeasuredLaw> alternatives;
  double weight = 1;  // among them
  Filter filter;      // the rig's, and its modes, where the fit found them
  int ringing = 0;

  [[nodiscard]] bool measured() const { return u_high.has_value(); }
  [[nodiscard]] double reach() const { return std::max(u_high.value_or(0), -u_low.value_or(0)); }
  // Whether a motion with this largest |u| goes where the law was not measured.
  [[nodiscard]] bool beyond(double peak_displacement) const;
  // How a shot lies beyond the records, in depth, speed or the striker's mass; or "".
  [[nodiscard]] std::string beyond(double peak_displacement, double speed) const;
  // Does without the alternatives, and counts the tolerances as misfit.
  void stand_alone();
  // Sets a coefficient, which then has no uncertainty.
  void fix(Term term, double coefficient);
  // Gives a number an uncertainty that is independent of the others.
  void doubt(Term term, double sd);
};

// The same forces acting on another mass.
MeasuredLaw with_striker(MeasuredLaw law, double mass);

}  // namespace hailpinn
