#pragma once

#include <memory>
#include <span>

#include "kernels/jets.hpp"

namespace hailpinn {

enum class Precision { float32, float64 };

// A read-out, with the derivatives of each point's row by its jets.
struct ReadoutAdjoint {
  const double* readout;
  const Jets* seeds;
};

// Where the derivatives of a patch's rows go: row i starts at data + i * step.
struct RowsView {
  double* data;
  Eigen::Index step;
};

// The fused network kernel: value and two time derivatives forward through the layers together,
// and derivatives by the weights backward. It allocates nothing after construction.
class Network {
 public:
  static std::unique_ptr<Network> create(const NetworkShape& shape,
                                         Precision precision = Precision::float64);
  virtual ~Network() = default;

  virtual void load(const double* hidden) = 0;

  // Passes `count` points through the hidden layers. The time tau is in [0, 1], and enters as
  // 2 tau - 1; derivatives are by tau. `other` is the second input, if there is one.
  virtual void forward(const Lanes& tau, const Lanes& other, int count) = 0;
  virtual void read(const double* readout, Jets& out) = 0;

  // One row per point: the derivatives of sum(seeds x jets), by a read-out or the hidden weights.
  virtual void readout_jacobian(const Jets& seeds, RowsView rows) = 0;
  virtual void hidden_jacobian(std::span<const ReadoutAdjoint> outputs, RowsView rows) = 0;

  // The same, summed over the points. Hidden sums gather until they are added to a gradient.
  virtual void add_readout_gradient(const Jets& seeds, double* gradient) = 0;
  virtual void add_hidden_gradient(std::span<const ReadoutAdjoint> outputs) = 0;
  virtual void take_hidden_gradient(double* gradient) = 0;
};

}  // namespace hailpinn
