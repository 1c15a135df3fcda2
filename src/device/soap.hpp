#pragma once

#include <ATen/core/Tensor.h>

namespace hailpinn {

// SOAP (Vyas and others, 2024) for one matrix of weights: Adam, in the eigenvectors of the
// gradient's covariances by row and by column. The losses of physics are badly conditioned in
// directions that plain Adam cannot see.
class Soap {
 public:
  explicit Soap(const at::Tensor& weights);

  // The move for a rate of 1. `age` counts the steps before this one.
  at::Tensor direction(const at::Tensor& gradient, long age);
  [[nodiscard]] std::vector<at::Tensor> state() const;

 private:
  struct Side {
    int64_t axis;
    at::Tensor covariance, basis;
  };

  [[nodiscard]] at::Tensor rotated(at::Tensor matrix, bool back) const;
  void turn(Side& side, bool afresh);

  at::Tensor mean_, square_;  // the second is in the eigenvectors
  std::vector<Side> sides_;
};

}  // namespace hailpinn
