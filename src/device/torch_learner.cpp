#include "device/torch_learner.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/complex.h>
#include <ATen/ops/fft_irfft.h>
#include <ATen/ops/fft_rfft.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/stack.h>
#include <torch/csrc/autograd/autograd.h>

#include "device/soap.hpp"
#include "kernels/fourier_layout.hpp"

namespace hailpinn {
namespace {

// Eigen stores by column and LibTorch by row, so each of these is its matrix transposed.
using Tensors = std::vector<at::Tensor>;

at::Tensor perceptron(const Tensors& layers, at::Tensor x) {
  for (const at::Tensor& layer : layers) {
    const auto parts = layer.split_with_sizes({x.size(1), 1});
    x = parts[1].addmm(&layer == layers.data() ? x : x.tanh(), parts[0]);
  }
  return x;
}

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

// operators/fourier_operator.cpp makes its constants, and has the same network on Eigen.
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

// LibTorch's own messages end in a page of addresses.
template <class Step>
auto plainly(const Step& step) try {
  return step();
} catch (const c10::Error& error) {
  throw std::runtime_error(error.what_without_backtrace());
}

class TorchLearner final : public Learner {
 public:
  TorchLearner(const NetworkSpec& spec, at::Device device) : kind_(spec.kind), device_(device) {
    for (const auto& matrix : spec.constants) constants_.push_back(tensor_of(matrix));
    for (const auto& matrix : spec.weights) {
      optimisers_.emplace_back(weights_.emplace_back(tensor_of(matrix)));
      weights_.back().requires_grad_();
    }
  }

  Eigen::MatrixXf forward(const Eigen::MatrixXf& inputs) override {
    return plainly([&] {
      const at::Tensor x = tensor_of(inputs);
      outputs_ = kind_ == NetworkSpec::Kind::fourier ? fourier_network(weights_[0], constants_, x)
                                                     : perceptron(weights_, x);
      return matrix_of(outputs_);
    });
  }

  void descend(const Eigen::MatrixXf& seeds, double rate) override {
    plainly([&] {
      const Tensors gradients = torch::autograd::grad({outputs_}, weights_, {tensor_of(seeds)});
      const c10::InferenceMode no_graph;
      for (size_t i = 0; i < weights_.size(); ++i)
        weights_[i].add_(optimisers_[i].direction(gradients[i], steps_), rate);
    });
    ++steps_;
  }

  [[nodiscard]] Matrices weights() const override {
    Matrices all;
    for (const at::Tensor& weights : weights_) all.push_back(matrix_of(weights));
    return all;
  }

  [[nodiscard]] std::vector<float> state() const override {
    const c10::InferenceMode no_graph;
    Tensors flat = parts();
    for (at::Tensor& part : flat) part = part.flatten();
    const at::Tensor all = at::cat(flat).cpu();
    return {all.data_ptr<float>(), all.data_ptr<float>() + all.numel()};
  }

  void restore(std::span<const float> state, long steps) override {
    const c10::InferenceMode no_graph;
    if (state.size() != this->state().size())
      throw std::runtime_error("the checkpoint does not fit this build of hailpinn");
    for (const float* from = state.data(); const at::Tensor& part : parts())
      part.copy_(view(std::exchange(from, from + part.numel()), part.sizes()));
    steps_ = steps;
  }

 private:
  [[nodiscard]] Tensors parts() const {
    Tensors all = weights_;
    for (const Soap& soap : optimisers_) std::ranges::copy(soap.state(), std::back_inserter(all));
    return all;
  }

  static at::Tensor view(const float* data, at::IntArrayRef sizes) {
    return at::from_blob(const_cast<float*>(data), sizes);
  }
  [[nodiscard]] at::Tensor tensor_of(const Eigen::MatrixXf& matrix) const {
    return view(matrix.data(), {matrix.cols(), matrix.rows()}).to(device_, at::kFloat, false, true);
  }
  static Eigen::MatrixXf matrix_of(const at::Tensor& tensor) {
    Eigen::MatrixXf matrix(tensor.size(1), tensor.size(0));
    view(matrix.data(), tensor.sizes()).copy_(tensor.detach());
    return matrix;
  }

  NetworkSpec::Kind kind_;
  at::Device device_;
  Tensors weights_, constants_;
  std::vector<Soap> optimisers_;
  at::Tensor outputs_;
  long steps_ = 0;
};

}  // namespace

std::unique_ptr<Learner> torch_learner(const NetworkSpec& spec, at::Device device) {
  return plainly([&] { return std::make_unique<TorchLearner>(spec, device); });
}

}  // namespace hailpinn
