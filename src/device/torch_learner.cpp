#include "device/torch_learner.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>
#include <torch/csrc/autograd/autograd.h>

#include "device/soap.hpp"
#include "device/torch_fourier.hpp"

namespace hailpinn {
namespace {

at::Tensor perceptron(const Tensors& layers, at::Tensor x) {
  for (const at::Tensor& layer : layers) {
    const auto parts = layer.split_with_sizes({x.size(1), 1});
    x = parts[1].addmm(&layer == layers.data() ? x : x.tanh(), parts[0]);
  }
  return x;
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
  TorchLearner(const Blueprint& blueprint, at::Device device)
      : kind_(blueprint.kind), device_(device) {
    for (const auto& matrix : blueprint.constants) constants_.push_back(tensor_of(matrix));
    for (const auto& matrix : blueprint.weights) {
      optimisers_.emplace_back(weights_.emplace_back(tensor_of(matrix)));
      weights_.back().requires_grad_();
    }
  }

  Eigen::MatrixXf forward(const Eigen::MatrixXf& inputs) override {
    return plainly([&] {
      outputs_ = network(tensor_of(inputs));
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
  [[nodiscard]] at::Tensor network(const at::Tensor& inputs) const {
    switch (kind_) {
      case Blueprint::Kind::perceptron:
        return perceptron(weights_, inputs);
      case Blueprint::Kind::fourier:
        return fourier_network(weights_[0], constants_, inputs);
    }
    return {};
  }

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

  Blueprint::Kind kind_;
  at::Device device_;
  Tensors weights_, constants_;
  std::vector<Soap> optimisers_;
  at::Tensor outputs_;
  long steps_ = 0;
};

}  // namespace

std::unique_ptr<Learner> torch_learner(const Blueprint& blueprint, at::Device device) {
  return plainly([&] { return std::make_unique<TorchLearner>(blueprint, device); });
}

}  // namespace hailpinn
