#include "operators/fourier_operator.hpp"

#include <unsupported/Eigen/FFT>

#include "base/interrupt.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;
using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXf;
using std::numbers::pi;

// The response is not periodic. So a signal is multiplied by exp(-sigma t) before the transform and
// divided by that after it, and the filters are taken at s = sigma + i omega. What wraps round from
// the end is then smaller by exp(-kFade), however light the damping. A larger value would magnify
// the rounding of single precision.
constexpr double kFade = 7;
constexpr Index kTaper = 24;  // samples of the margin, over which a signal falls to nothing

// It takes seconds to compile, so every transform is in this file.
thread_local Eigen::FFT<float> fft({}, Eigen::FFT<float>::HalfSpectrum);

// The weights of each sample on the way into the transform and on the way out.
MatrixXf windows(Index size) {
  const ArrayXf growth = ArrayXf::LinSpaced(size, 0, kFade * (1 - 1.0 / size)).exp();
  MatrixXf both(size, 2);
  both << growth.inverse(), growth;
  both.bottomRows<kTaper>().array().colwise() *=
      ArrayXf::LinSpaced(kTaper, 0, pi / 2).cos().square();
  both(0, 0) /= 2;  // a signal may start with a jump
  return both;
}

// The real and imaginary parts of s at each mode, and the filters' gain. That fades before the
// Nyquist frequency, where a sharp end would ring all through the record.
MatrixXf modes(Index size, double step) {
  const ArrayXf share = ArrayXf::LinSpaced(size / 2 + 1, 0, 1);
  MatrixXf all(share.size(), 3);
  all.col(0).setConstant(static_cast<float>(kFade / (size * step)));
  all.col(1) = share * static_cast<float>(pi / step);
  all.col(2) = FourierLayout::kFilterGain * (-12 * share.square().square().square()).exp();
  return all;
}

// Sums the filters' displacements, and their velocities.
MatrixXf readout(const FourierLayout& layout) {
  return MatrixXf::NullaryExpr(layout.carried(), 2,
                               [&](Index i, Index j) { return i / layout.filters == j ? 1 : 0; });
}

// The least length from `count` up that transforms quickly.
Index next_fast_length(Index count) {
  Index best = 8 * count;
  for (Index five = 4; five < best; five *= 5) {
    for (Index three = five; three < best; three *= 3) {
      Index length = three;
      while (length < count) length *= 2;
      best = std::min(best, length);
    }
  }
  return best;
}

}  // namespace

double load_band(const ArrayXd& load, double step, double share) {
  const Index size = next_fast_length(load.size());
  Eigen::ArrayXf signal = Eigen::ArrayXf::Zero(size);
  signal.head(load.size()) =
      ((load - load.mean()) / (load.abs().maxCoeff() + 1e-300)).cast<float>();
  Eigen::ArrayXcf spectrum(size / 2 + 1);
  fft.fwd(spectrum.data(), signal.data(), size);
  const ArrayXd power = spectrum.abs2().cast<double>();
  Index mode = 0;
  for (double left = share * power.sum() - 1e-20; mode + 1 < power.size() && left > 0; ++mode)
    left -= power[mode];
  return static_cast<double>(mode) / (static_cast<double>(size) * step);
}

Excitation FourierOperator::excite(const ArrayXd& load, double spacing, Index count,
                                   State start) const {
  const Index size = next_fast_length(count + kFourierMargin), given = load.size();
  Excitation made{oscillator, spacing, count, ArrayXd::Zero(size), StateHistory(size, 2)};
  made.load.head(given) = load;
  // In two legs, since the load may end in a jump.
  const DuhamelIntegral duhamel(oscillator, spacing);
  made.linear.topRows(given) = duhamel(oscillator.gain * load + oscillator.push, start);
  made.linear.bottomRows(size - given + 1) = duhamel(
      ArrayXd::Constant(size - given + 1, oscillator.push), state_at(made.linear, given - 1));
  return made;
}

MatrixXf FourierOperator::inputs(const StateHistory& motion, const ArrayXd& load) const {
  Eigen::ArrayXXd all(motion.rows(), FourierLayout::kInputs);
  all << motion.col(0) / units()[0], motion.col(1) / units()[1], load * load_scale;
  // Subnormal numbers are slow.
  return (all.abs() < 1e-20).select(0, all).cast<float>();
}

StateHistory FourierOperator::response(const Excitation& excitation,
                                       const MatrixXf& outputs) const {
  return excitation.linear.topRows(excitation.count) +
         outputs.topRows(excitation.count).array().cast<double>().rowwise() * units().transpose();
}

NetworkSpec FourierOperator::spec(Index count) const {
  const Index size = next_fast_length(count + kFourierMargin);
  return {NetworkSpec::Kind::fourier,
          {weights},
          {windows(size), modes(size, step * oscillator.frequency()),
           MatrixXf::Constant(1, layout.width, measured ? 0 : 1), readout(layout)}};
}

StateHistory FourierOperator::respond(const Excitation& excitation) const {
  using Part = Eigen::Map<const MatrixXf>;
  constexpr Index kBlock = 256;  // samples whose units stay in the cache
  const Index size = excitation.load.size(), width = layout.width, filters = layout.filters;
  const Index channels = layout.channels(), carried = layout.carried();
  const MatrixXf window = windows(size);
  const MatrixXf mode = modes(size, excitation.step * oscillator.frequency());
  const auto x = mode.col(0).array(), y = mode.col(1).array();
  Eigen::ArrayXcf s(mode.rows()), spectrum(mode.rows()), filter(mode.rows());
  s.real() = x;
  s.imag() = y;

  MatrixXf all = MatrixXf::Zero(size, channels), forces(size, filters), hidden, mixed;
  all.leftCols(FourierLayout::kInputs) = inputs(excitation.linear, excitation.load);
  auto state = all.rightCols(carried);
  ArrayXf signal(size), real, imaginary, gain;
  for (Index layer = 0; layer < weights.cols(); ++layer) {
    check_interrupt();
    const Part entry(&weights(0, layer), channels + 1, width);
    const Part exit(entry.data() + entry.size(), width + channels, filters);
    const Part mix(exit.data() + exit.size(), carried, carried);
    const Part poles(mix.data() + mix.size(), filters, 2);
    for (Index first = 0; first < size; first += kBlock) {
      auto block = all.middleRows(first, std::min(kBlock, size - first));
      hidden.noalias() = block.lazyProduct(entry.topRows(channels));
      for (Index unit = 0; unit < width; ++unit) {
        // tanh(x + bias) - tanh(bias), in a form that keeps the digits of a small x.
        const float rest = std::tanh(std::clamp(entry(channels, unit), -7.0F, 7.0F));
        auto value = hidden.col(unit).array();
        value = value.tanh();
        value = value * (1 - rest * rest) / (1 + rest * value) + (measured ? rest : 0);
      }
      forces.middleRows(first, block.rows()).noalias() =
          hidden.lazyProduct(exit.topRows(width)) + block.lazyProduct(exit.bottomRows(channels));
      mixed.noalias() = block.rightCols(carried).lazyProduct(mix);
      block.rightCols(carried) = mixed;
    }
    // The last layer keeps nothing of those before, so that v is the derivative of u.
    if (layer + 1 == weights.cols()) state.setZero();
    for (Index i = 0; i < filters; ++i) {
      const float frequency = std::exp(FourierLayout::kFrequencyRate * poles(i, 0));
      const float decay = 2 * frequency * std::exp(FourierLayout::kDampingRate * poles(i, 1));
      real = x * x - y * y + decay * x + frequency * frequency;
      imaginary = (decay + 2 * x) * y;
      gain = mode.col(2).array() / (real.square() + imaginary.square());
      filter.real() = real * gain;
      filter.imag() = -imaginary * gain;
      signal = forces.col(i).cwiseProduct(window.col(0));
      fft.fwd(spectrum.data(), signal.data(), size);
      for (const Index output : {i, filters + i}) {
        spectrum *= output == i ? filter : s;
        fft.inv(signal.data(), spectrum.data(), size);
        state.col(output) += signal.matrix().cwiseProduct(window.col(1));
      }
    }
  }
  return response(excitation, state.lazyProduct(readout(layout)));
}

}  // namespace hailpinn
