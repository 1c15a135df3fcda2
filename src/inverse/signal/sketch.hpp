#pragma once

#include <vector>

namespace hailpinn {

struct Track;

struct Kinematics {
  double u, v, a;
};

// A smooth curve through a record that owes nothing to the law: a cubic B-spline on even knots.
// It gives every method its scales and its first states.
class Sketch {
 public:
  Sketch() = default;
  // From the track's onset to `end`. `push` is what a unit load adds to the acceleration.
  Sketch(const Track& track, double end, double spacing, double push);

  [[nodiscard]] Kinematics at(double t) const;
  [[nodiscard]] int intervals() const { return static_cast<int>(weights_.size()) - 3; }
  [[nodiscard]] double spacing() const { return spacing_; }
  [[nodiscard]] double knot(double index) const { return begin_ + index * spacing_; }
  [[nodiscard]] double misfit() const { return misfit_; }  // a share of the first trace's size

  void shift(double by);

 private:
  struct Stencil;
  class Normal;
  [[nodiscard]] Stencil stencil(double t, int derivative) const;
  [[nodiscard]] double apply(const Stencil& stencil) const;

  double begin_ = 0, spacing_ = 1, rate_ = 1, misfit_ = 0;
  std::vector<double> weights_;
};

}  // namespace hailpinn
