// The hand-written derivatives against LibTorch's autograd.

#include "kernels/network.hpp"

#include <ATen/ops/empty.h>
#include <gtest/gtest.h>
#include <torch/csrc/autograd/autograd.h>

#include "base/random.hpp"
#include "kernels/pack.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

at::Tensor leaf(const VectorXd& values) {
  at::Tensor tensor = at::empty({values.size()}, at::kDouble);
  std::ranges::copy(values, tensor.data_ptr<double>());
  return tensor.requires_grad_();
}

VectorXd values_of(const at::Tensor& tensor) {
  const at::Tensor plain = tensor.detach().contiguous();
  return Eigen::Map<VectorXd>(plain.data_ptr<double>(), plain.numel());
}

at::Tensor derivative(const at::Tensor& output, const at::Tensor& input) {
  return torch::autograd::grad({output.sum()}, {input}, {}, true, true)[0];
}

at::Tensor torch_features(const NetworkShape& shape, const at::Tensor& hidden,
                          const at::Tensor& tau, const at::Tensor& other) {
  at::Tensor x;
  for (int l = 0; l < shape.depth; ++l) {
    const auto layer =
        hidden.slice(0, shape.layer_start(l), shape.layer_start(l + 1)).view({-1, shape.width});
    at::Tensor z = l > 0 ? x.mm(layer.slice(0, 0, -1)) : tau.mul(2).sub(1).outer(layer[0]);
    if (l == 0 && shape.inputs == 2) z = z.add(other.outer(layer[1]));
    z = z.add(layer[-1]);
    x = shape.activation == Activation::tanh ? z.tanh() : z.mul(z.sigmoid());
  }
  return x;
}

void check(const NetworkShape& shape, Precision precision, int count, int outputs) {
  Random random(shape.width, Purpose::weights);
  const auto draw = [&](int size, double low) -> VectorXd {
    return VectorXd::NullaryExpr(size, [&] { return random.uniform(low, 1); });
  };
  const auto expect_equal = [&](const VectorXd& ours, const at::Tensor& theirs) {
    const VectorXd expected = values_of(theirs);
    EXPECT_LE((ours - expected).norm(),
              (precision == Precision::float32 ? 2e-5 : 1e-13) * expected.norm());
  };
  const VectorXd hidden = draw(shape.hidden_size(), -1) * 2 / std::sqrt(shape.width);
  const Lanes tau = draw(kPatchPoints, 0), other = draw(kPatchPoints, -1);
  const auto network = Network::create(shape, precision);
  network->load(hidden.data());
  network->forward(tau, other, count);

  const auto used = [&](const Lanes& lanes) { return leaf(lanes.head(count)); };
  const at::Tensor weights = leaf(hidden), times = used(tau);
  const at::Tensor features = torch_features(shape, weights, times, used(other));
  std::vector<VectorXd> readouts(outputs);
  std::vector<Jets> seeds(outputs);
  std::vector<ReadoutAdjoint> seeded;
  at::Tensor rows = leaf(VectorXd::Zero(count));
  for (int o = 0; o < outputs; ++o) {
    readouts[o] = draw(shape.readout_size(), -1);
    seeds[o] = {draw(kPatchPoints, -1), draw(kPatchPoints, -1), draw(kPatchPoints, -1)};
    seeded.push_back({readouts[o].data(), &seeds[o]});
    const at::Tensor readout = leaf(readouts[o]);
    const at::Tensor value = features.mv(readout.slice(0, 0, -1)).add(readout[-1]);
    const at::Tensor first = derivative(value, times), second = derivative(first, times);
    Jets jets;
    network->read(readouts[o].data(), jets);
    expect_equal(jets.value.head(count), value);
    expect_equal(jets.first.head(count), first);
    expect_equal(jets.second.head(count), second);

    rows = rows.addcmul(value, used(seeds[o].value))
               .addcmul(first, used(seeds[o].first))
               .addcmul(second, used(seeds[o].second));
    Rows<double> jacobian(count, shape.readout_size());
    network->readout_jacobian(seeds[o], {jacobian.data(), jacobian.cols()});
    expect_equal(jacobian.row(count - 1), derivative(rows[count - 1], readout));
    VectorXd gradient = VectorXd::Zero(shape.readout_size());
    network->add_readout_gradient(seeds[o], gradient.data());
    expect_equal(gradient, derivative(rows, readout));
  }

  Rows<double> jacobian(count, shape.hidden_size());
  network->hidden_jacobian(seeded, {jacobian.data(), jacobian.cols()});
  for (int i = 0; i < count; ++i) expect_equal(jacobian.row(i), derivative(rows[i], weights));
  VectorXd gradient = VectorXd::Zero(shape.hidden_size());
  network->add_hidden_gradient(seeded);
  network->add_hidden_gradient(seeded);
  network->take_hidden_gradient(gradient.data());
  expect_equal(gradient / 2, derivative(rows, weights));
}

TEST(Network, MatchesAutograd) {
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    for (const Activation activation : {Activation::tanh, Activation::swish}) {
      check({1, 16, 1, activation}, precision, 32, 1);
      check({1, 5, 2, activation}, precision, 7, 2);
      check({2, 10, 3, activation}, precision, 31, 1);
      check({2, 64, 3, activation}, precision, 5, 2);
    }
  }
}

}  // namespace
}  // namespace hailpinn
