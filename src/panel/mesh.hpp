#pragma once

// Fields over the panel, as products of its two sides' waves. A field has a row for each slot along
// x, and a column for each along y.

#include "panel/panel.hpp"
#include "panel/side.hpp"

namespace hailpinn {

// One derivative of a field, such as its curvature along x.
struct Derivative {
  const Operator *x, *y;
};

struct Mesh {
  std::array<Side, 2> sides;

  [[nodiscard]] int rows() const { return sides[0].slots(); }
  [[nodiscard]] int columns() const { return sides[1].slots(); }
  [[nodiscard]] Eigen::Index size() const { return Eigen::Index{rows()} * columns(); }
  // The part of the panel that it covers.
  [[nodiscard]] double share() const {
    return 1.0 / ((1 + sides[0].mirrored) * (1 + sides[1].mirrored));
  }

  // With `along` in that direction, and `across` in the other.
  [[nodiscard]] Derivative in(int direction, Operator Side::* along,
                              Operator Side::* across = &Side::value) const {
    return direction == 0 ? Derivative{&(sides[0].*along), &(sides[1].*across)}
                          : Derivative{&(sides[0].*across), &(sides[1].*along)};
  }

  // Each adds `factor` times its result. A derivative has no end values.
  void add(double factor, const Derivative& derivative, const double* field, double* sums) const;
  void add_transposed(double factor, const Derivative& derivative, const double* dual,
                      double* sums) const;

  // Its product with a field is the field's value at a point of the whole panel.
  [[nodiscard]] Eigen::VectorXd point(const Place& at) const;
  // The same for the mean over what the panel has of a disc.
  void disc(const Place& centre, double radius, double* weights) const;
};

}  // namespace hailpinn
