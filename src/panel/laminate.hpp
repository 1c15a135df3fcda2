#pragma once

// The panel through its thickness. Stiff layers that touch form a ply, which is a thin plate. The
// soft layers between two plies form a core, which shears and squeezes.
//
// The unknown fields are the struck ply's deflection, the squeeze of each core that matters, and
// the shear strain of each core along x and y. A layer's face then moves in the plane by a sum of
// the deflections' gradients and the shear strains, which a vector in that order describes. The
// mean movement is left out: it is the membrane's, and does not take part in small deflection.

#include <Eigen/Core>

#include "panel/panel.hpp"

namespace hailpinn {

// In rad/s: about where a hailstone's pulse has its weight.
inline constexpr double kImpactRate = 5e3;

struct Core {
  double thickness = 0;
  double shear = 0;  // instantaneous, as energy per area for a unit strain, times 2
  std::vector<Relaxation> prony;
  int squeeze = -1;  // its field

  // Pressure per squeeze. Under a short wave the core escapes sideways, however incompressible.
  [[nodiscard]] Eigen::ArrayXd squeeze_stiffness(const Eigen::ArrayXd& wavenumber_squared) const;

  double confined = 0, unconfined = 0, modulus = 0;  // lambda + 2 mu, E / (1 - nu^2), and mu
  double plies = 0;                                  // their own squeeze per pressure
};

struct Laminate {
  struct Slice {
    Eigen::VectorXd front, back;  // the movement of its faces in the plane
    Eigen::VectorXd deflection;   // by deflection field
  };

  explicit Laminate(const Panel& panel);

  int deflections = 1;
  std::vector<Core> cores;
  std::vector<Slice> slices;  // by layer

  // Between the strains of two movements: along the same direction, and across.
  Eigen::MatrixXd along, across;
  // Under large deflection, a squeeze gives each layer a slope of its own, and so a strain of its
  // own. These are the stiffnesses between such strains, by deflection field, and the movements;
  // and among them.
  Eigen::MatrixXd tilt_by_movement, tilt_by_tilt;
  bool tilts = false;  // Not beside a ply as limp as a cell, which no step could then follow.
  double membrane_along = 0, membrane_across = 0;
  Eigen::MatrixXd mass;        // per area, between deflection fields
  Eigen::VectorXd mean;        // the deflection whose slope stretches the panel
  double ply_bending = 0;      // the sum of the plies' own stiffnesses
  double struck_ply = 0;       // its thickness
  double ignored_squeeze = 0;  // per pressure, of what lies on the struck ply's stiffest layer

  [[nodiscard]] int fields() const { return deflections + 2 * static_cast<int>(cores.size()); }
  [[nodiscard]] int shear_field(int core, int direction) const {
    return deflections + 2 * core + direction;
  }
  [[nodiscard]] double areal_mass() const { return mass(0, 0); }
  // Of a bending wave, with the cores as stiff as they are at that angular frequency.
  [[nodiscard]] double bending(double wavenumber, double rate) const;
  [[nodiscard]] double wavenumber(double rate) const;
};

// The share of the instantaneous modulus that is stored at an angular frequency.
double stored_share(const std::vector<Relaxation>& prony, double rate);

// By layer.
std::vector<bool> find_cores(const std::vector<Layer>& layers);

}  // namespace hailpinn
