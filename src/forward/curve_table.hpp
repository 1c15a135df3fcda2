#pragma once

#include "forward/surrogate.hpp"
#include "kernels/pack.hpp"

namespace hailpinn {

// A model compressed for many speeds on one grid of even times, from 0 to the duration or to each
// speed's own separation. The networks are evaluated once, at a few speeds; a batch of curves is
// then one small matrix product.
class CurveTable {
 public:
  // A typed law needs more than the state for its force, and so has that and the acceleration in
  // place of z.
  enum class Quantity { displacement, velocity, hysteresis, acceleration = hysteresis, force };
  [[nodiscard]] int quantities() const { return static_cast<int>(tables_.size()); }

  // Nothing if no table of modest size is within `tolerance` of the model over its range, as when
  // the instant of separation moves across a fixed grid.
  static std::optional<CurveTable> of(Surrogate& surrogate, int points,
                                      std::optional<double> duration, double tolerance);

  // Sets the speeds, which must lie in the model's range.
  void select(std::span<const double> speeds);
  // A row per selected speed. The columns past the number of points are padding.
  void curves(Quantity quantity, Rows<double>& out) const;
  [[nodiscard]] double end(int row) const { return ends_[row]; }

 private:
  struct Curve {
    Rows<double> states;  // by quantity
    double end;
  };
  using Source = std::function<Curve(double v0)>;

  CurveTable(const Frame& frame, std::optional<double> duration, const Source& source, int nodes);

  [[nodiscard]] double factor(double v0) const;
  Curve curve(double v0);
  [[nodiscard]] bool agrees(const Source& source, double tolerance);

  const Frame* frame_;
  std::optional<double> duration_;
  Lagrange nodes_;
  std::vector<Rows<double>> tables_;  // a row per node, over the speed if the frame is proportional
  Eigen::VectorXd log_ends_;
  Eigen::ArrayXd coordinates_, factors_, ends_;
  Eigen::MatrixXd weights_;  // a row per selected speed, times its factor
};

}  // namespace hailpinn
