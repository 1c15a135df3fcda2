#pragma once

#include "device/torch_learner.hpp"

namespace hailpinn {

// Blueprint::Kind::fourier. operators/fourier_operator.cpp makes its constants, and has the same
// network on Eigen.
at::Tensor fourier_network(const at::Tensor& weights, const Tensors& constants,
                           const at::Tensor& inputs);

}  // namespace hailpinn
