#include "device/torch_networks.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>

#include "device/jet_kernel.hpp"

namespace hailpinn {
namespace {

template <class T>
auto mapped(T* data, int64_t size) {
  using Vector = Eigen::Vector<std::remove_const_t<T>, Eigen::Dynamic>;
  return Eigen::Map<std::conditional_t<std::is_const_v<T>, const Vector, Vector>>(data, size);
}

// Batched tensors, of the precision T. Jets are laid out as in the fused kernel, so that each layer
// is one batched matrix product.
template <class T>
class TorchNetworks {
 public:
  TorchNetworks(std::span<Request* const> requests, at::Device device)
      : requests_(requests),
        sizes_(*requests[0]->sweep),
        shape_(sizes_.shape),
        members_(std::ssize(requests)),
        points_(point_count(sizes_)),
        readout_count_(sizes_.heads * sizes_.outputs),
        options_(at::TensorOptions(device).dtype<T>()) {}

  at::Tensor pass() {
    load();
    for (int l = 0; l < shape_.depth; ++l) {
      sums_.push_back(outputs_.back().bmm(layer(l)));
      activate(l, outputs_.emplace_back(at::empty_like(sums_.back())), false);
    }
    apply_rules();
    if (requests_[0]->operation == Request::Operation::gradient) add_gradients();
    return requests_[0]->operation == Request::Operation::linearise ? jacobians() : at::Tensor();
  }

 private:
  void load() {
    const int64_t hidden = shape_.hidden_size(), readouts = readout_count_ * shape_.readout_size();
    // Whole cache lines, so that every member's matrices are aligned.
    const int64_t length = (hidden + readouts + 2 * points_ + 31) / 32 * 32;
    const at::Tensor host = staging({members_, length}, options_);
    in_parallel(members_, [&, data = host.data_ptr<T>()](int64_t m) {
      const Sweep& sweep = *requests_[m]->sweep;
      T* to = data + m * length;
      mapped(to, hidden) = mapped(sweep.hidden, hidden).template cast<T>();
      mapped(to + hidden, readouts) = mapped(sweep.readouts, readouts).template cast<T>();
      to += hidden + readouts;
      for (const Points& patch : sweep.patches) {
        for (int i = 0; i < patch.count; ++i) {
          *to++ = static_cast<T>(2 * patch.tau[i] - 1);
          *to++ = static_cast<T>(patch.other[i]);
        }
      }
    });
    const at::Tensor all = host.to(options_, true);
    hidden_ = all.narrow(1, 0, hidden);
    readouts_ = all.narrow(1, hidden, readouts).unflatten(1, {readout_count_, -1});
    readouts_ = readouts_.narrow(2, 0, shape_.width).contiguous();
    const at::Tensor points = all.narrow(1, hidden + readouts, 2 * points_).unflatten(1, {-1, 2});
    const at::Tensor input = all.new_zeros({members_, points_, 3, shape_.inputs});
    input.select(2, 0).copy_(points.narrow(2, 0, shape_.inputs));
    input.select(2, 1).select(2, 0).fill_(2);
    outputs_ = {input.flatten(1, 2)};
  }

  [[nodiscard]] at::Tensor layer(int l) const {
    return hidden_.narrow(1, shape_.layer_start(l), shape_.fan_in(l) * shape_.width)
        .unflatten(1, {-1, shape_.width});
  }

  void activate(int l, const at::Tensor& jets, bool backward) const {
    const JetKernel<T> kernel{sums_[l].template data_ptr<T>(),
                              hidden_.data_ptr<T>() + shape_.layer_start(l + 1) - shape_.width,
                              jets.data_ptr<T>(),
                              hidden_.stride(0),
                              static_cast<int>(members_),
                              static_cast<int>(points_),
                              shape_.width,
                              shape_.activation,
                              backward};
#ifdef HAILPINN_CUDA
    if (jets.is_cuda()) return launch(kernel);
#endif
    in_parallel(members_, [&](int64_t m) {
      for (int point = 0; point < kernel.points; ++point) {
        for (int unit = 0; unit < kernel.width; ++unit) kernel(static_cast<int>(m), point, unit);
      }
    });
  }

  // The jets come to the host, and their seeds go back in their place.
  void apply_rules() {
    const at::Tensor host = staging({members_, 3 * points_, readout_count_}, options_);
    host.copy_(outputs_.back().bmm(readouts_.mT()));
    in_parallel(members_, [&, data = host.data_ptr<T>()](int64_t m) {
      Request& request = *requests_[m];
      const Sweep& sweep = *request.sweep;
      std::array<Jets, kMostOutputs> jets, seeds;
      T* cells = data + m * 3 * points_ * readout_count_;
      request.loss = 0;
      for (int patch = 0; patch < std::ssize(sweep.patches); ++patch) {
        const int count = sweep.patches[patch].count;
        const auto column = [&](int readout, int jet) {
          return Eigen::Map<Eigen::ArrayX<T>, 0, Eigen::InnerStride<>>(
              cells + jet * readout_count_ + readout, count,
              Eigen::InnerStride<>(3 * readout_count_));
        };
        for (int head = 0; head < sweep.heads; ++head) {
          for (int o = 0, r = head * sweep.outputs; o < sweep.outputs; ++o, ++r) {
            const double bias = sweep.readouts[(r + 1) * shape_.readout_size() - 1];
            jets[o].value.head(count) = column(r, 0).template cast<double>() + bias;
            jets[o].first.head(count) = column(r, 1).template cast<double>();
            jets[o].second.head(count) = column(r, 2).template cast<double>();
          }
          request.loss += sweep.rule(patch, head, jets.data(), seeds.data());
          for (int o = 0, r = head * sweep.outputs; o < sweep.outputs; ++o, ++r) {
            column(r, 0) = seeds[o].value.head(count).template cast<T>();
            column(r, 1) = seeds[o].first.head(count).template cast<T>();
            column(r, 2) = seeds[o].second.head(count).template cast<T>();
          }
        }
        cells += 3 * count * readout_count_;
      }
    });
    seeds_ = host;
  }

  // By the read-outs, then by the hidden weights: summed over the points, or a row for each.
  std::pair<at::Tensor, at::Tensor> backward(const at::Tensor& seeds, const at::Tensor& readouts,
                                             bool by_point) const {
    const int64_t groups = members_ * (by_point ? points_ : 1);
    // Of a layer's weights, by input and with the biases last.
    const auto derivatives = [&](const at::Tensor& inputs, const at::Tensor& adjoint) {
      const at::Tensor grouped = adjoint.reshape({groups, -1, adjoint.size(2)});
      return at::cat({inputs.reshape({groups, -1, inputs.size(2)}).mT().bmm(grouped),
                      grouped.slice(1, 0, std::nullopt, 3).sum(1, true)},
                     1);
    };
    std::vector<at::Tensor> layers(shape_.depth);
    at::Tensor adjoint = seeds.bmm(readouts);
    for (int l = shape_.depth - 1; l >= 0; --l) {
      activate(l, adjoint, true);
      layers[l] = derivatives(outputs_[l], adjoint).flatten(1);
      if (l > 0) adjoint = adjoint.bmm(layer(l).mT());
    }
    return {derivatives(outputs_.back(), seeds).mT().flatten(1), at::cat(layers, 1)};
  }

  void add_gradients() {
    const auto [by_readouts, by_hidden] = backward(seeds_.to(options_, true), readouts_, false);
    const int64_t readouts = by_readouts.size(1), hidden = by_hidden.size(1);
    const at::Tensor host = staging({members_, readouts + hidden}, options_);
    host.copy_(at::cat({by_readouts, by_hidden}, 1));
    in_parallel(members_, [&, data = host.data_ptr<T>()](int64_t m) {
      const T* from = data + m * (readouts + hidden);
      mapped(requests_[m]->by_readouts, readouts) += mapped(from, readouts).template cast<double>();
      mapped(requests_[m]->by_hidden, hidden) +=
          mapped(from + readouts, hidden).template cast<double>();
    });
  }

  at::Tensor jacobians() {
    const int64_t heads = sizes_.heads, outputs = sizes_.outputs;
    const int64_t own = outputs * shape_.readout_size(), hidden = shape_.hidden_size();
    const at::Tensor seeds = seeds_.to(options_, true);
    const at::Tensor all =
        seeds.new_zeros({members_, heads, points_, heads * own + hidden}, at::kDouble);
    for (int64_t head = 0; head < heads; ++head) {
      const auto [by_readouts, by_hidden] =
          backward(seeds.narrow(2, head * outputs, outputs),
                   readouts_.narrow(1, head * outputs, outputs), true);
      const at::Tensor rows = all.select(1, head);
      rows.narrow(2, head * own, own).copy_(by_readouts.unflatten(0, {members_, -1}));
      rows.narrow(2, heads * own, hidden).copy_(by_hidden.unflatten(0, {members_, -1}));
    }
    return all.flatten(1, 2);
  }

  std::span<Request* const> requests_;
  const Sweep& sizes_;
  const NetworkShape& shape_;
  int64_t members_, points_, readout_count_;
  at::TensorOptions options_;
  at::Tensor hidden_, readouts_, seeds_;
  std::vector<at::Tensor> sums_, outputs_;  // by layer; outputs_[0] is the input
};

}  // namespace

at::Tensor staging(at::IntArrayRef sizes, const at::TensorOptions& device) {
  return at::empty(sizes, device.device(at::kCPU).pinned_memory(device.device().is_cuda()));
}

at::Tensor torch_pass(std::span<Request* const> requests, at::Device device) {
  return requests[0]->sweep->precision == Precision::float32
             ? TorchNetworks<float>(requests, device).pass()
             : TorchNetworks<double>(requests, device).pass();
}

}  // namespace hailpinn
