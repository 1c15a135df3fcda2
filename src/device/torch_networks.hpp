#pragma once

#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>

#include "device/engine.hpp"

namespace hailpinn {

template <class Work>
void in_parallel(int64_t count, const Work& work) {
  at::parallel_for(0, count, 1, [&](int64_t first, int64_t end) {
    for (int64_t i = first; i < end; ++i) work(i);
  });
}

// Host memory that the device can fetch quickly.
at::Tensor staging(at::IntArrayRef sizes, const at::TensorOptions& device);

// Passes the points of sweeps of one size through their networks, and applies each sweep's rule on
// the host. Then it adds their gradients, or returns their Jacobians, if the requests ask for that:
// members x rows x unknowns, in double precision.
at::Tensor torch_pass(std::span<Request* const> requests, at::Device device);

}  // namespace hailpinn
