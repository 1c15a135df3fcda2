#include "operators/fft.hpp"

#include <unsupported/Eigen/FFT>

namespace hailpinn {
namespace {

using Eigen::Index;

thread_local Eigen::FFT<float> plans({}, Eigen::FFT<float>::HalfSpectrum);

}  // namespace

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

void rfft(const Eigen::ArrayXf& signal, Eigen::ArrayXcf& spectrum) {
  plans.fwd(spectrum.data(), signal.data(), signal.size());
}

void irfft(const Eigen::ArrayXcf& spectrum, Eigen::ArrayXf& signal) {
  plans.inv(signal.data(), spectrum.data(), signal.size());
}

}  // namespace hailpinn
