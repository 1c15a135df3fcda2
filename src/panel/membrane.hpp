#pragma once

// Von Karman's stretching. The slopes strain the panel's mean plane, which gives way as far as its
// own waves and its edges let it, and what tension is left pulls the panel straight.
//
// The slopes' strain is projected on the waves first, so a coarse cell does not lock.

#include "panel/grid.hpp"
#include "panel/plate.hpp"

namespace hailpinn {

// xx, yy and the engineering shear, as fields of sines, sines and cosines.
using Strains = std::array<Eigen::VectorXd, 3>;
inline constexpr std::array<Waves, 3> kStrainWaves{kSines, kSines, kCosines};

class Membrane {
 public:
  // It refers to both.
  Membrane(const Plate& plate, PointGrid& grid);

  void set_step(double step);
  // Takes a step to these deflections, and adds the forces on them.
  void step(const Eigen::VectorXd& deflections, Eigen::VectorXd& forces);

  [[nodiscard]] const Strains& strains() const { return strains_; }
  [[nodiscard]] double tension() const { return tension_; }  // about the largest, per length
  [[nodiscard]] double energy() const;

 private:
  void find_tensions();
  void move();

  const Plate& plate_;
  PointGrid& grid_;
  double step_ = 0, tension_ = 0;
  std::map<double, Structure> structures_;  // by step
  // Now and a step ago, for the backward differences of second order, which damp the fast waves.
  std::array<Eigen::VectorXd, 2> movements_, speeds_;
  Eigen::VectorXd work_, mean_, slope_;
  Strains strains_, tensions_;
  std::array<Rows<float>, 2> slopes_;
  std::array<Rows<float>, 3> values_;
  Rows<float> product_;
};

}  // namespace hailpinn
