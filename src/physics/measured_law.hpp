#pragma once

#include <vector>

#include "physics/system.hpp"

namespace hailpinn {

// A law with what its measurement says about it. One that was typed in has only the system.
struct MeasuredLaw {
  System system;
  std::vector<Term> terms;         // whose numbers are uncertain
  std::vector<double> covariance;  // terms x terms
  double degrees_of_freedom = 1e9;
  std::optional<double> u_low, u_high;  // the displacements that the records reached
  bool adequate = true;                 // the fit converged and explained its records

  [[nodiscard]] bool measured() const { return u_high.has_value(); }
  [[nodiscard]] double reach() const { return std::max(u_high.value_or(0), -u_low.value_or(0)); }
  // Whether a motion with this largest |u| goes where the law was not measured.
  [[nodiscard]] bool beyond(double peak_displacement) const;
  // Sets a coefficient, which then has no uncertainty.
  void fix(Term term, double coefficient);
  // Gives a number an uncertainty that is independent of the others.
  void doubt(Term term, double sd);
};

// The same forces acting on another mass.
MeasuredLaw with_striker(MeasuredLaw law, double mass);

}  // namespace hailpinn
