#pragma once

#include "base/random.hpp"
#include "estimation/series.hpp"
#include "inverse/signal/sketch.hpp"
#include "kernels/network.hpp"
#include "kernels/pack.hpp"

namespace hailpinn {

// The trial function of one window, u = u_s + v_s t + t^2 N(t / span), where N is a tanh network
// whose hidden layer is held. It is then linear in its unknowns: u_s, v_s and the read-out. The
// read-out is rotated so that the units' accelerations are orthonormal, since they are so much
// alike that the normal equations would otherwise lose them.
class WindowBasis {
 public:
  explicit WindowBasis(Random random);

  [[nodiscard]] int size() const { return 2 + static_cast<int>(orthonormal_.cols()); }

  // Displacement, velocity and acceleration by the unknowns, with a padded row for each time.
  [[nodiscard]] std::array<Rows<double>, 3> at(Values times, double begin, double span) const;

  // The unknowns that follow a sketch.
  [[nodiscard]] Eigen::VectorXd follow(const Sketch& sketch, double begin, double span) const;

 private:
  [[nodiscard]] std::array<Rows<double>, 3> units(const Eigen::VectorXd& tau) const;

  std::unique_ptr<Network> network_;
  Eigen::VectorXd nodes_;
  Rows<double> rotation_;  // padded, and with two columns of zeros first
  Rows<double> orthonormal_;
};

}  // namespace hailpinn
