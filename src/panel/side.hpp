#pragma once

// One side of the panel, as waves on a graded mesh. The cosines are the eigenfunctions of the
// second derivative among quintic splines, and the sines are their slopes. Both are orthonormal,
// and each is the other's derivative, so a plate's equations fall apart by wave as they do for
// Navier. Yet a few dozen of them resolve a contact disc, where true sines would take hundreds.
//
// Sines need not vanish at the ends. A function of them has two further numbers, its end values,
// which enter its derivative by parts. They are 0 where the edge is held.

#include <Eigen/Core>
#include <vector>

#include "kernels/pack.hpp"

namespace hailpinn {

// From the coefficients and the two end values, to coefficients.
struct Operator {
  Eigen::ArrayXd diagonal;
  Eigen::ArrayX2d ends;

  // Its column for an end, or its diagonal for -1.
  [[nodiscard]] const double* profile(int end) const {
    return end < 0 ? diagonal.data() : ends.col(end).data();
  }
};

struct Quadrature {
  std::vector<double> points, weights;

  // Gauss's points between `low` and `high`.
  void add(double low, double high, int count);
};

enum class Wave { sine, cosine };

class Side {
 public:
  // From 0 to the last knot. If `mirrored`, the panel goes on beyond it as its own image.
  Side(std::vector<double> knots, bool mirrored);

  [[nodiscard]] int waves() const { return static_cast<int>(wavenumbers.size()); }
  [[nodiscard]] int slots() const { return waves() + 2; }
  [[nodiscard]] double length() const { return knots.back(); }
  [[nodiscard]] int cells_between(double low, double high) const;
  // Where a point of the whole panel lies on it.
  [[nodiscard]] double folded(double x) const { return std::min(x, 2 * length() - x); }

  // Adds `weight` times the value of each wave at x.
  void add_values(Wave wave, double x, double weight, double* sums) const;
  [[nodiscard]] Eigen::VectorXd values(Wave wave, double x) const;  // by slot

  std::vector<double> knots;
  bool mirrored;
  Eigen::ArrayXd wavenumbers;  // without a mirror the first is 0, and has no sine

  Operator value;
  Operator slope, curvature;  // of sines
  Operator cosine_slope;
  std::array<Operator, 2> end_value;  // of sines, as the first coefficient
  std::array<Operator, 2> trace;      // its transpose takes cosines to their value at an end

 private:
  std::vector<double> padded_knots_;
  Rows<double> cosines_, sines_;  // by spline and wave
};

}  // namespace hailpinn
