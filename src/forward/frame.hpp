#pragma once

#include "learn/nodes.hpp"
#include "physics/system.hpp"

namespace hailpinn {

// The family of shots that one model covers.
struct Family {
  double u0 = 0;
  double low = 0;  // the range of start speeds
  double high = 0;
  std::optional<double> duration;
  std::vector<double> listed;  // the speeds, if they were given one by one

  [[nodiscard]] Shot shot(double v0) const { return {u0, v0, duration}; }
  [[nodiscard]] bool covers(double v0) const { return v0 >= low && v0 <= high; }
  // The speed nearest to rest, short of rest itself unless that is the only one.
  [[nodiscard]] double slowest() const;
};

// The scaling under which the curves of a family nearly coincide, so that a polynomial of low
// degree in the speed's coordinate joins them.
struct Frame {
  double low = 0;  // the speeds at coordinates 0 and 1
  double high = 0;
  bool logarithmic = false;
  bool mirrored = false;      // u(t; -v0) = -u(t; v0), so only |v0| is learned
  bool proportional = false;  // u vanishes with v0, so lengths are in units of v0 x time scale
  Lagrange time_nodes;
  Eigen::VectorXd log_times;  // of the time scale at those coordinates

  // With one time scale for every speed.
  static Frame of(const System& system, const Family& family, double time_scale);

  [[nodiscard]] bool single() const { return low == high; }
  [[nodiscard]] double learned(double v0) const { return mirrored ? std::abs(v0) : v0; }
  [[nodiscard]] bool covers(double v0) const { return learned(v0) >= low && learned(v0) <= high; }
  [[nodiscard]] double coordinate(double speed) const;
  void to_coordinates(Eigen::ArrayXd& speeds) const;
  [[nodiscard]] double speed(double coordinate) const;
  [[nodiscard]] double time_scale(double speed) const;
  [[nodiscard]] double length_scale(double speed) const {
    return proportional ? speed * time_scale(speed) : 1;
  }
};

}  // namespace hailpinn
