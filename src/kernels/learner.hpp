#pragma once

// The seam for networks that have no fused kernel. A back end keeps the weights and their
// optimiser, and differentiates the network. The loss stays with the caller, beside the force law.

#include <Eigen/Core>
#include <span>
#include <vector>

namespace hailpinn {

using Matrices = std::vector<Eigen::MatrixXf>;

// A network before training.
struct NetworkSpec {
  // Perceptron: each matrix is a layer, outputs x (inputs + 1) with the biases last, and tanh
  // stands between them.
  // Fourier: one matrix, with a column for each layer (fourier_layout.hpp).
  enum class Kind { perceptron, fourier };

  Kind kind = Kind::perceptron;
  Matrices weights;
  Matrices constants;  // that its kind of network reads, and training leaves alone
};

class Learner {
 public:
  virtual ~Learner() = default;

  // Inputs and outputs have a column for each example.
  virtual Eigen::MatrixXf forward(const Eigen::MatrixXf& inputs) = 0;
  // One step of the optimiser. `seeds` are the derivatives of the loss by the last outputs.
  virtual void descend(const Eigen::MatrixXf& seeds, double rate) = 0;

  [[nodiscard]] virtual Matrices weights() const = 0;
  // The weights and all that the optimiser remembers, for a checkpoint.
  [[nodiscard]] virtual std::vector<float> state() const = 0;
  virtual void restore(std::span<const float> state, long steps) = 0;
};

}  // namespace hailpinn
