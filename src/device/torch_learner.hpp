#pragma once

#include <ATen/core/Tensor.h>

#include "kernels/learner.hpp"

namespace hailpinn {

// Eigen stores by column and LibTorch by row, so each of these is its matrix transposed.
using Tensors = std::vector<at::Tensor>;

std::unique_ptr<Learner> torch_learner(const Blueprint& blueprint, at::Device device);

}  // namespace hailpinn
