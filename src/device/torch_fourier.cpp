#include "device/torch_fourier.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/complex.h>
#include <ATen/ops/fft_irfft.h>
#include <ATen/ops/fft_rfft.h>
#include <ATen/ops/stack.h>

#include "kernels/fourier_layout.hpp"

namespace hailpinn {
namespace {

// 1 / (s^2 + 2 ratio frequency s + frequency^2) and s times that, by layer, output, filter, load
// and mode. It is in real arithmetic, for which a GPU need compile nothing as it runs.
at::Tensor multipliers(const at::Tensor& poles, const at::Tensor& modes) {
  const at::Tensor x = modes[0], y = modes[1];
  const Tensors logs = poles.view({poles.size(0), 2, -1, 1, 1}).unbind(1);
  const at::Tensor frequency = (logs[0] * FourierLayout::kFrequencyRate).exp();
  const at::Tensor decay = (logs[1] * FourierLayout::kDampingRate).exp() * frequency * 2;
  const at::Tensor real = (x * x - y * y) + decay * x + frequency.square();
  const at::Tensor imaginary = (decay + x * 2) * y;
  const at::Tensor size = modes[2] / (real.square() + imaginary.square());
  const at::Tensor a = real * size, b = -imaginary * size;
  return at::complex(at::stack({a, a * x - b * y}, 1), at::stack({b, a * y + b * x}, 1));
}

}  // namespace

at::Tensor fourier_network(const at::Tensor& weights, const Tensors& constants,
                           const at::Tensor& inputs) {
  const at::Tensor into = constants[0][0], out_of = constants[0][1];
  const at::Tensor &anchors = constants[2], &readout = constants[3];
  const FourierLayout layout{anchors.size(0), readout.size(1) / 2};
  const int64_t layers = weights.size(0), loads = inputs.size(0), size = into.size(0);
  const int64_t width = layout.width, channels = layout.channels(), carried = layout.carried();

  const Tensors parts = weights.split_with_sizes(layout.parts(), 1);
  const Tensors entry = parts[0].view({layers, width, -1}).split_with_sizes({channels, 1}, 2);
  const Tensors exit =
      parts[1].view({layers, layout.filters, -1}).split_with_sizes({width, channels}, 2);
  const Tensors entries = entry[0].unbind(), biases = entry[1].unbind();
  const Tensors exits = exit[0].unbind(), skips = exit[1].unbind();
  const Tensors at_rest = exit[0].bmm(entry[1].tanh() * -anchors).unbind();
  const Tensors mixes = parts[2].view({layers, carried, carried}).unbind();
  const Tensors filters = multipliers(parts[3].contiguous(), constants[1]).unbind();

  // Channels are rows, and all samples of all loads are columns.
  const at::Tensor given =
      inputs.view({loads, -1, size}).transpose(0, 1).reshape({FourierLayout::kInputs, -1});
  at::Tensor state = given.new_zeros({carried, loads * size});
  for (int64_t i = 0; i < layers; ++i) {
    const at::Tensor all = at::cat({given, state});
    const at::Tensor units = biases[i].addmm(entries[i], all).tanh_();
    const at::Tensor force = at_rest[i].addmm(exits[i], units).addmm_(skips[i], all);
    const at::Tensor spectrum = at::fft_rfft(force.view({-1, loads, size}) * into) * filters[i];
    const at::Tensor filtered = (at::fft_irfft(spectrum, size) * out_of).view({carried, -1});
    state = i + 1 < layers ? filtered.addmm(mixes[i], state) : filtered;
  }
  return readout.mm(state).view({2, loads, size}).transpose(0, 1).reshape({loads, -1});
}

}  // namespace hailpinn
