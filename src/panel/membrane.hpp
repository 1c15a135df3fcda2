#pragma once

// Von Karman's stretching. The slopes strain the panel's mean plane, which gives way as far as its
// own waves and its edges let it, and what tension is left pulls the panel straight. Where a core
// is squeezed the plies slope differently, which strains them against each other in the same way.
//
// The slopes' strain is projected on the waves first, so a coarse cell does not lock.

#include "panel/grid.hpp"
#include "panel/plate.hpp"

namespace hailpinn {

inline constexpr std::array<Waves, 3> kStrainWaves{kSines, kSines, kCosines};

class Membrane {
 public:
  // It refers to both.
  Membrane(const Plate& plate, PointGrid& grid);

  void set_step(double step);
  // Takes a step to these fields, and adds the forces on them.
  void step(const Eigen::VectorXd& fields, Eigen::VectorXd& forces);

  // What it adds to a layer's strain, as factors on strains(), which are by deflection field.
  [[nodiscard]] Eigen::VectorXd shares(int layer) const;
  [[nodiscard]] const std::vector<Strains>& strains() const { return strains_; }
  [[nodiscard]] double tension() const { return tension_; }  // about the largest, per length
  [[nodiscard]] double energy() const;

 private:
  using Slopes = std::array<Rows<float>, 2>;

  void stress(double stiffness, const Strains& strains);
  void move();
  void strain_plies(int field, const Eigen::VectorXd& fields, Eigen::VectorXd& forces);
  void add_pull(const Slopes& slopes, Slopes& sums);

  const Plate& plate_;
  PointGrid& grid_;
  double step_ = 0, tension_ = 0, energy_ = 0;
  std::map<double, Structure> structures_;  // by step
  // Now and a step ago, for the backward differences of second order, which damp the fast waves.
  std::array<Eigen::VectorXd, 2> movements_, speeds_;
  Eigen::VectorXd both_, one_, other_;  // room for fields
  // The first of each is of the mean deflection, and the others are of the squeezes.
  std::vector<Strains> strains_;
  std::vector<Slopes> slopes_, pulls_;
  Strains sum_, tensions_;
  std::array<Rows<float>, 3> values_;
};

}  // namespace hailpinn
