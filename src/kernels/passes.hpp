#pragma once

// The seam between a network's loss and a back end. The loss says what it is at each point, given
// the jets there. The back end takes the points through the network, and the derivatives back.

#include <functional>

#include "kernels/least_squares.hpp"
#include "kernels/network.hpp"

namespace hailpinn {

// One patch of inputs. Time is in [0, 1], and `other` is the second input, if there is one.
struct Points {
  Lanes tau = Lanes::Zero(), other = tau;
  int count = 0;
};

inline constexpr int kMostOutputs = 2;

// One pass over all points, by a network with `heads` sets of `outputs` read-outs.
struct Sweep {
  // Takes the jets of one head's outputs on a patch, and returns that part of the loss. Its seeds
  // are the derivatives of the loss for a gradient, and of each point's row for a Jacobian. It may
  // be called from another thread, or twice for the same patch, and does not throw.
  using Rule = std::function<double(int patch, int head, const Jets* jets, Jets* seeds)>;

  NetworkShape shape;
  Precision precision;
  std::span<const Points> patches;
  const double* hidden;
  const double* readouts;
  Rule rule;
  int heads = 1, outputs = 1;
};

class Passes {
 public:
  virtual ~Passes() = default;

  // Both return the loss.
  virtual double read(const Sweep& sweep) = 0;
  virtual double add_gradient(const Sweep& sweep, double* by_hidden, double* by_readouts) = 0;
};

// The sizes of a training's steps, as far as they are known beforehand. Scenarios that agree in
// them can share a batch.
struct Workload {
  NetworkShape shape;
  Precision precision = Precision::float32;
  int heads = 1;
  int points = 0;
  bool second_order = false;

  auto operator<=>(const Workload&) const = default;
};

struct Descent;

// A back end that keeps Jacobians to itself, such as a GPU that a batch of scenarios shares.
class Device : public Passes {
 public:
  // The sweep at x whose rule writes `rows`: a row per point, for one head after another. The
  // unknowns are the read-outs and then the hidden weights, all of stiffness 1.
  using RowSweep = std::function<Sweep(const Eigen::VectorXd& x, Eigen::VectorXd& rows)>;

  virtual std::unique_ptr<NormalEquations> normal_equations(RowSweep sweep) = 0;
  // Many steps of Adam on the sweep's loss, which `descent` describes so that no host is needed.
  virtual void descend(const Sweep& sweep, const Descent& descent) = 0;
};

}  // namespace hailpinn
