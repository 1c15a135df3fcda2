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

// The networks of several sweeps of one size, as batched tensors. T is their precision. Jets are
// laid out as in the fused kernel, so that each layer is one batched matrix product.
template <class T>
class TorchNetworks {
 public:
  // Passes the points forward, and applies each sweep's rule on the host.
  TorchNetworks(std::span<Request* const> requests, at::Device device);

  void add_gradients();
  [[nodiscard]] at::Tensor jacobians();  // members x rows x unknowns, in double precision

 private:
  void load();
  void forward();
  void apply_rules();
  [[nodiscard]] at::Tensor layer(int l) const;
  void activate(int l, const at::Tensor& jets, bool backward) const;
  // By the read-outs, then by the hidden weights: summed over the points, or a row for each.
  std::pair<at::Tensor, at::Tensor> backward(const at::Tensor& seeds, const at::Tensor& readouts,
                                             bool by_point) const;

  std::span<Request* const> requests_;
  const Sweep& sizes_;
  const NetworkShape& shape_;
  int64_t members_, points_, readout_count_;
  at::TensorOptions options_;
  at::Tensor hidden_, readouts_, seeds_;
  std::vector<at::Tensor> sums_, outputs_;  // by layer; outputs_[0] is the input
};

}  // namespace hailpinn
