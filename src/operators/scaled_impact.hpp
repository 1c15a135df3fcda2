#pragma once

// An impact in the units in which all hardening laws nearly agree. Saved operators depend on every
// number here.

#include <Eigen/Core>
#include <optional>

#include "physics/law.hpp"

namespace hailpinn {

inline constexpr int kSensors = 8, kReadings = kSensors + 2;

struct ScaledImpact {
  double v0 = 0;
  // The depth U at which 2 E + D^2 = v0^2, where E and D are the integrals of the elastic force and
  // of the damping coefficient. No impact goes deeper, and an undamped one goes just so far.
  double depth = 0;
  double window = 0;  // in s: a smooth function of the law, a little over the contact time
  double power = 1;   // of the power law with the same force and energy at that depth
  // The force at the sensors in units of 2 E / U, then the constant and the growing part of the
  // damping as shares of asinh(D / sqrt(2 E)).
  Eigen::Matrix<double, kReadings, 1> readings;

  [[nodiscard]] double viscous() const { return readings[kSensors]; }
  [[nodiscard]] double hunt_crossley() const { return readings[kSensors + 1]; }
};

// Nothing if the law does not stop the striker.
std::optional<ScaledImpact> scale_impact(const Law& law, double v0);

// As shares of the depth.
Eigen::VectorXd sensor_places();

}  // namespace hailpinn
