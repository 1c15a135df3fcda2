#pragma once

#include "forward/frame.hpp"
#include "kernels/jets.hpp"
#include "physics/full_equation.hpp"

namespace hailpinn {

// One network over [begin, end] of scaled time, with tau from 0 to 1 across it:
//   u = u_start + v_start (t - t_start) + tau^2 N(tau),   z = z_start + tau Z(tau).
// Each further state is such a z. With soft initial values, u = N(tau).
struct Window {
  // How many rows of a head hold the start. There is one for z even where there is no z.
  static int starts(int outputs) { return std::max(3, 1 + outputs); }

  double begin = 0;
  double end = 1;
  Eigen::VectorXd hidden;
  // A column per speed node, in units of the frame's length: u, v x time scale and each z at the
  // start, then the read-outs of N and of each Z.
  Eigen::MatrixXd heads;
};

// A part of the range of speeds, with windows of its own. The speed nodes lie across each band.
struct Band {
  double low = 0;  // coordinates
  double high = 1;
  size_t first_window = 0;
  size_t end_window = 0;
};

// All that prediction needs.
struct Model {
  System system;
  Family family;
  Frame frame;
  NetworkShape shape;
  bool built_in_start = true;
  Lagrange speed_nodes;  // coordinates; a dense network has a single column and node
  int pieces = 1;        // into which a window must be cut for each to be smooth
  std::vector<Window> windows;
  std::vector<Band> bands;  // none, where one polynomial joins all speeds
  bool flies = false;       // the networks follow the flights too, since the striker is hit again

  // The nearest to a coordinate.
  [[nodiscard]] Band band(double x) const {
    if (bands.empty()) return {.end_window = windows.size()};
    return *std::ranges::lower_bound(bands.begin(), bands.end() - 1, x, {}, &Band::high);
  }
  [[nodiscard]] int outputs() const { return 1 + further_states(system); }
  [[nodiscard]] FullEquation::Leaving leaving() const {
    return flies ? FullEquation::Leaving::free : FullEquation::Leaving::held;
  }
};

}  // namespace hailpinn
