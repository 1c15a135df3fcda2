#pragma once

// The sizes of a Fourier layer, whose weights are one column of a matrix. The training on LibTorch
// and the prediction on Eigen both read it, as docs/results.md describes.

#include <array>
#include <cstdint>

namespace hailpinn {

struct FourierLayout {
  static constexpr int64_t kInputs = 3;  // the linear response u and v, and the load
  // A filter's frequency and damping ratio are exponentials of these multiples of its two weights.
  static constexpr float kFrequencyRate = 0.3F, kDampingRate = 2;
  static constexpr float kFilterGain = 0.5;

  int64_t width = 20;   // units of the pointwise network
  int64_t filters = 1;  // channels that pass through the Fourier transform

  [[nodiscard]] int64_t carried() const { return 2 * filters; }  // each filter's u, then each v
  [[nodiscard]] int64_t channels() const { return kInputs + carried(); }
  // Entry (with the biases last), exit, mix and poles. Each is a matrix by rows, outputs x inputs.
  [[nodiscard]] std::array<int64_t, 4> parts() const {
    return {width * (channels() + 1), filters * (width + channels()), carried() * carried(),
            2 * filters};
  }
  [[nodiscard]] int64_t size() const { return parts()[0] + parts()[1] + parts()[2] + parts()[3]; }
};

}  // namespace hailpinn
