#pragma once

// Fields at the points of a grid. Single precision is ample, and twice as fast.

#include "panel/mesh.hpp"

namespace hailpinn {

using Waves = std::array<Wave, 2>;
inline constexpr Waves kSines{Wave::sine, Wave::sine}, kCosines{Wave::cosine, Wave::cosine};

class PointGrid {
 public:
  PointGrid(const Mesh& mesh, std::array<Quadrature, 2> rules);
  // Gauss's points in each cell, and with no weight the edges and `marked`.
  static std::array<Quadrature, 2> rules_for(const Mesh& mesh, const std::vector<Place>& marked);

  std::array<Quadrature, 2> rules;

  // A row for each x, padded with zeros.
  [[nodiscard]] Rows<float> zeros() const;
  void evaluate(const double* field, Waves waves, Rows<float>& values);
  // Adds the integral of the values times each wave.
  void add_integrals(const Rows<float>& values, Waves waves, double* sums);

 private:
  int nx_, ny_, qx_, qy_;
  // By kind of wave.
  std::array<Rows<float>, 2> x_, y_, weighted_x_, weighted_y_;
  Rows<float> field_, half_, sums_;
};

}  // namespace hailpinn
