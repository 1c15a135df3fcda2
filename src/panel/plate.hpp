#pragma once

// A panel on a mesh: the equations of its bending and of its membrane.

#include "panel/laminate.hpp"
#include "panel/structure.hpp"

namespace hailpinn {

// The fields of a movement in the plane: along x, or y, it is the slope of `potential` if there is
// one, or else a field of its own.
struct Movement {
  std::array<int, 2> fields;
  bool potential;
};

// xx, yy and the engineering shear, as fields of sines, sines and cosines.
using Strains = std::array<Eigen::VectorXd, 3>;

// It refers to the panel and the laminate, and its structures refer to it.
struct Plate {
  const Panel& panel;
  const Laminate& laminate;
  Mesh mesh;

  [[nodiscard]] Eigen::Index size() const { return laminate.fields() * mesh.size(); }
  // Of the fields that have mass, which come first.
  [[nodiscard]] Eigen::Index moving() const { return laminate.deflections * mesh.size(); }

  // In the order of the laminate's vectors.
  [[nodiscard]] Movement movement(int index) const;
  [[nodiscard]] Strain stretch(const Movement& movement, int direction) const;
  // The two halves of its shear strain, where it has a potential too.
  [[nodiscard]] Strain shear(const Movement& movement, int direction) const;

  // Adds the strains of a sum of the movements. `work` has the size of a field.
  void add_strains(const Eigen::VectorXd& shares, const Eigen::VectorXd& fields,
                   Eigen::VectorXd& work, Strains& sums) const;
  // Its transpose.
  void add_forces(const Eigen::VectorXd& shares, const Strains& stresses, Eigen::VectorXd& work,
                  Eigen::VectorXd& sums) const;

  // A core's instantaneous stiffness by wave, for each of its fields.
  [[nodiscard]] std::vector<std::pair<int, Eigen::ArrayXd>> springs_of(int core) const;

  // The stiffness, with each core's times its factor, plus `shift` times the mass. They are not yet
  // factorised.
  [[nodiscard]] Structure bending(double shift, const std::vector<double>& factors) const;
  [[nodiscard]] Structure membrane(double shift) const;

  // Adds `factor` times the momenta of these speeds.
  void add_momenta(double factor, const double* speeds, double* sums) const;
};

inline constexpr Movement kMembrane{{0, 1}, false};

}  // namespace hailpinn
