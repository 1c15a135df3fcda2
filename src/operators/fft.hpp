#pragma once

// The transform of a real signal. Eigen's takes seconds to compile, so only one file includes it.

#include <Eigen/Core>

namespace hailpinn {

// The least length from `count` up that transforms quickly.
Eigen::Index next_fast_length(Eigen::Index count);

// Of n samples there are n / 2 + 1 modes. The caller sizes both arrays.
void rfft(const Eigen::ArrayXf& signal, Eigen::ArrayXcf& spectrum);
void irfft(const Eigen::ArrayXcf& spectrum, Eigen::ArrayXf& signal);

}  // namespace hailpinn
