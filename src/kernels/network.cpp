#include "kernels/network.hpp"

#include <vector>

#include "kernels/activation.hpp"
#include "kernels/dense.hpp"

namespace hailpinn {
namespace {

// Units lie along the SIMD lanes, and rows 3i, 3i + 1 and 3i + 2 hold the jets of point i. Then
// the forward pass, the backward pass and the weight gradient are all one matrix product.
constexpr int kRows = 3 * kPatchPoints;

template <class T, Activation Kind>
[[gnu::always_inline]] inline Pack<T> squash(Pack<T> z) {
  Eigen::Array<T, kLanes<T>, 1> lanes;
  store(lanes.data(), tanh_argument<T, Kind>(z));
  lanes = lanes.tanh();
  return load(lanes.data());
}

template <class T>
[[gnu::always_inline]] inline Jet<Pack<T>> load_jet(const T* rows, int stride) {
  return {load(rows), load(rows + stride), load(rows + 2 * stride)};
}

template <class T>
[[gnu::always_inline]] inline void store_jet(T* rows, int stride, const Jet<Pack<T>>& jet) {
  store(rows, jet.value);
  store(rows + stride, jet.first);
  store(rows + 2 * stride, jet.second);
}

template <class T, Activation Kind>
class FusedNetwork final : public Network {
 public:
  explicit FusedNetwork(const NetworkShape& shape)
      : shape_(shape),
        stride_(padded<T>(shape.width)),
        input_(Rows<T>::Zero(kRows, 2)),
        adjoint_(wide(kRows)),
        spare_(wide(kRows)),
        line_(wide(1)) {
    for (int l = 0; l < shape.depth; ++l) {
      const int rows = shape.fan_in(l) + 1;
      layers_.push_back({wide(rows), wide(l > 0 ? shape.width : 0), wide(rows), wide(kRows),
                         wide(kRows), wide(kPatchPoints)});
    }
    for (int i = 0; i < kPatchPoints; ++i) input_(3 * i + 1, 0) = 2;
  }

  void load(const double* hidden) override {
    for (int l = 0; l < shape_.depth; ++l) {
      Layer& layer = layers_[l];
      layer.weights.leftCols(shape_.width) = stored(hidden, l).template cast<T>();
    }
    transposed_ = false;
  }

  void forward(const Lanes& tau, const Lanes& other, int count) override {
    count_ = count;
    for (int i = 0; i < count; ++i) {
      input_(3 * i, 0) = static_cast<T>(2 * tau[i] - 1);
      input_(3 * i, 1) = static_cast<T>(other[i]);
    }
    for (int l = 0; l < shape_.depth; ++l) {
      Layer& layer = layers_[l];
      multiply(as_is(below(l)), layer.weights, 3 * count, shape_.fan_in(l), Write::set, layer.sums);
      activate(layer, layer.weights.row(shape_.fan_in(l)).data());
    }
  }

  void read(const double* readout, Jets& out) override {
    const int width = shape_.width;
    stage(readout);
    Eigen::Matrix<T, kRows, 1> dots;
    dots.head(3 * count_).noalias() = features().topRows(3 * count_) * line_.row(0).transpose();
    for (int i = 0; i < count_; ++i) {
      out.value[i] = dots[3 * i] + readout[width];
      out.first[i] = dots[3 * i + 1];
      out.second[i] = dots[3 * i + 2];
    }
  }

  void readout_jacobian(const Jets& seeds, RowsView rows) override {
    for (int i = 0; i < count_; ++i) {
      double* row = rows.data + i * rows.step;
      write_blend(weights_of(seeds, i), features().row(3 * i).data(), row);
      row[shape_.width] = seeds.value[i];
    }
  }

  void hidden_jacobian(std::span<const ReadoutAdjoint> outputs, RowsView rows) override {
    backward(outputs, [&](int l) {
      const Rows<T>& in = below(l);
      for (int i = 0; i < count_; ++i) {
        double* row = rows.data + i * rows.step + shape_.layer_start(l);
        const T* adjoint = adjoint_.row(3 * i).data();
        for (int k = 0; k < shape_.fan_in(l); ++k, row += shape_.width) {
          write_blend({in(3 * i, k), in(3 * i + 1, k), in(3 * i + 2, k)}, adjoint, row);
        }
        write_blend({1, 0, 0}, adjoint, row);
      }
    });
  }

  void add_readout_gradient(const Jets& seeds, double* gradient) override {
    std::array<T, kRows> factors;
    for (int i = 0; i < count_; ++i) std::ranges::copy(weights_of(seeds, i), &factors[3 * i]);
    multiply<T>({factors.data(), 0, 1}, features(), 1, 3 * count_, Write::set, line_);
    for (int j = 0; j < shape_.width; ++j) gradient[j] += line_(0, j);
    gradient[shape_.width] += seeds.value.head(count_).sum();
  }

  void add_hidden_gradient(std::span<const ReadoutAdjoint> outputs) override {
    backward(outputs, [&](int l) {
      Rows<T>& gradient = layers_[l].gradient;
      const int inputs = shape_.fan_in(l);
      multiply(transposed(below(l)), adjoint_, inputs, 3 * count_, Write::add, gradient);
      for (int i = 0; i < count_; ++i) gradient.row(inputs) += adjoint_.row(3 * i);
    });
  }

  void take_hidden_gradient(double* gradient) override {
    for (int l = 0; l < shape_.depth; ++l) {
      Rows<T>& sums = layers_[l].gradient;
      Eigen::Map<Rows<double>>(gradient + shape_.layer_start(l), sums.rows(), shape_.width) +=
          sums.leftCols(shape_.width).template cast<double>();
      sums.setZero();
    }
  }

 private:
  using P = Pack<T>;
  using Triple = std::array<T, 3>;
  static constexpr int kStep = kLanes<T>;

  struct Layer {
    Rows<T> weights, flipped, gradient;
    Rows<T> sums, outputs, squashed;  // before and after the activation
  };

  [[nodiscard]] Rows<T> wide(int rows) const { return padded_zeros<T>(rows, shape_.width); }
  [[nodiscard]] const Rows<T>& below(int l) const {
    return l > 0 ? layers_[l - 1].outputs : input_;
  }
  [[nodiscard]] const Rows<T>& features() const { return layers_.back().outputs; }

  auto stored(const double* hidden, int l) const {
    return Eigen::Map<const Rows<double>>(hidden + shape_.layer_start(l), shape_.fan_in(l) + 1,
                                          shape_.width);
  }

  static Triple weights_of(const Jets& seeds, int i) {
    return {T(seeds.value[i]), T(seeds.first[i]), T(seeds.second[i])};
  }

  void stage(const double* readout) {
    for (int j = 0; j < shape_.width; ++j) line_(0, j) = static_cast<T>(readout[j]);
  }

  // Writes the weighted sum of a point's three rows, as `width` doubles.
  [[gnu::always_inline]] void write_blend(const Triple& by, const T* rows, double* to) const {
    using Doubles = typename PackOf<double, kStep>::Type;
    const int width = shape_.width, stride = stride_;
    for (int j = 0; j < width; j += kStep) {
      const P blend = by[0] * hailpinn::load(rows + j) + by[1] * hailpinn::load(rows + stride + j) +
                      by[2] * hailpinn::load(rows + 2 * stride + j);
      const Doubles values = __builtin_convertvector(blend, Doubles);
      if (j + kStep <= width) {
        std::memcpy(to + j, &values, sizeof values);
      } else {
        std::memcpy(to + j, &values, (width - j) * sizeof(double));
      }
    }
  }

  void activate(Layer& layer, const T* bias) const {
    using hailpinn::load;
    const int stride = stride_, count = count_;
    T *z = layer.sums.data(), *y = layer.outputs.data(), *kept = layer.squashed.data();
    for (int i = 0; i < count; ++i, z += 3 * stride, y += 3 * stride, kept += stride) {
      for (int j = 0; j < stride; j += kStep) {
        Jet<P> sum = load_jet(z + j, stride);
        sum.value += load(bias + j);
        const P squashed = squash<T, Kind>(sum.value);
        if constexpr (Kind != Activation::tanh) store(z + j, sum.value);
        store(kept + j, squashed);
        store_jet(y + j, stride, activated(bends<T, Kind>(sum.value, squashed), sum));
      }
    }
  }

  // Turns derivatives by a layer's outputs, as `incoming` gives them, into derivatives by its sums.
  template <class Incoming>
  void deactivate(const Layer& layer, Incoming incoming) {
    using hailpinn::load;
    const int stride = stride_, count = count_;
    const T *z = layer.sums.data(), *kept = layer.squashed.data();
    T* to = adjoint_.data();
    for (int i = 0; i < count; ++i, z += 3 * stride, to += 3 * stride, kept += stride) {
      for (int j = 0; j < stride; j += kStep) {
        const Jet<P> sum = load_jet(z + j, stride);
        const Bends<P> s = bends<T, Kind>(sum.value, load(kept + j));
        store_jet(to + j, stride, deactivated(s, sum, incoming(i, j)));
      }
    }
  }

  // Calls use(layer) from the last layer down, with adjoint_ holding derivatives by its sums.
  template <class Use>
  void backward(std::span<const ReadoutAdjoint> outputs, Use use) {
    using hailpinn::load;
    for (int l = 1; l < shape_.depth && !transposed_; ++l) {
      const int width = shape_.width;
      layers_[l].flipped.leftCols(width) =
          layers_[l].weights.topLeftCorner(width, width).transpose();
    }
    transposed_ = true;
    const auto from_spare = [spare = spare_.data(), stride = stride_](int i, int j) {
      return load_jet(spare + 3 * i * stride + j, stride);
    };
    for (size_t o = 0; o < outputs.size(); ++o) {
      stage(outputs[o].readout);
      const auto seeded = [&, line = line_.data(), seeds = outputs[o].seeds](int i, int j) {
        const Triple by = weights_of(*seeds, i);
        const P readout = load(line + j);
        const Jet<P> sum = o == 0 ? Jet<P>{} : from_spare(i, j);
        return Jet<P>{sum.value + by[0] * readout, sum.first + by[1] * readout,
                      sum.second + by[2] * readout};
      };
      if (o + 1 == outputs.size()) {
        deactivate(layers_.back(), seeded);
        break;
      }
      for (int i = 0; i < count_; ++i) {
        for (int j = 0; j < stride_; j += kStep)
          store_jet(&spare_(3 * i, j), stride_, seeded(i, j));
      }
    }
    for (int l = shape_.depth - 1; l > 0; --l) {
      use(l);
      multiply(as_is(adjoint_), layers_[l].flipped, 3 * count_, shape_.width, Write::set, spare_);
      deactivate(layers_[l - 1], from_spare);
    }
    use(0);
  }

  NetworkShape shape_;
  int stride_;
  int count_ = 0;
  bool transposed_ = false;
  Rows<T> input_, adjoint_, spare_, line_;
  std::vector<Layer> layers_;
};

template <class T>
std::unique_ptr<Network> create_in(const NetworkShape& shape) {
  if (shape.activation == Activation::tanh) {
    return std::make_unique<FusedNetwork<T, Activation::tanh>>(shape);
  }
  return std::make_unique<FusedNetwork<T, Activation::swish>>(shape);
}

}  // namespace

std::unique_ptr<Network> Network::create(const NetworkShape& shape, Precision precision) {
  return precision == Precision::float32 ? create_in<float>(shape) : create_in<double>(shape);
}

}  // namespace hailpinn
