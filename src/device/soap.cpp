#include "device/soap.hpp"

#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/linalg_qr.h>
#include <ATen/ops/zeros_like.h>

namespace hailpinn {
namespace {

constexpr double kMeanDecay = 0.95, kSquareDecay = 0.95, kFloor = 1e-15;
constexpr long kStepsPerTurn = 10;
// Along a longer side the eigenvectors would cost more than they gain.
constexpr int64_t kLongestSide = 256;

}  // namespace

Soap::Soap(const at::Tensor& weights)
    : mean_(at::zeros_like(weights)), square_(at::zeros_like(weights)) {
  for (const int64_t axis : {0, 1}) {
    const int64_t size = weights.size(axis);
    if (size > 1 && size <= kLongestSide)
      sides_.push_back({axis, mean_.new_zeros({size, size}), mean_.new_zeros({size, size})});
  }
}

at::Tensor Soap::rotated(at::Tensor matrix, bool back) const {
  for (const Side& side : sides_) {
    const at::Tensor basis = back ? side.basis.t() : side.basis;
    matrix = side.axis == 0 ? basis.t().mm(matrix) : matrix.mm(basis);
  }
  return matrix;
}

// After the first time, one step of subspace iteration keeps up with the covariance.
void Soap::turn(Side& side, bool afresh) {
  // The trace keeps small gradients from underflowing, and the shift the rank full.
  at::Tensor matrix = side.covariance.div(side.covariance.trace().add(1e-37));
  matrix.diagonal().add_(1e-9);
  if (afresh) {
    side.basis.copy_(std::get<1>(at::linalg_eigh(matrix.to(at::kDouble))).flip(1));
    return;
  }
  const at::Tensor moved = matrix.mm(side.basis);
  const at::Tensor order = moved.mul(side.basis).sum(0).argsort(0, true);
  square_ = square_.index_select(side.axis, order);
  side.basis.copy_(std::get<0>(at::linalg_qr(moved.index_select(1, order))));
}

at::Tensor Soap::direction(const at::Tensor& gradient, long age) {
  for (Side& side : sides_) {
    const at::Tensor rows = side.axis == 0 ? gradient : gradient.t();
    side.covariance.addmm_(rows, rows.t(), kSquareDecay, 1 - kSquareDecay);
  }
  // The first gradient only sets the bases. In its own eigenvectors it is diagonal, and Adam would
  // blow up the rounding error beside that.
  if (age == 0) {
    for (Side& side : sides_) turn(side, true);
    return at::zeros_like(gradient);
  }
  mean_.lerp_(gradient, 1 - kMeanDecay);
  square_.lerp_(rotated(gradient, false).square(), 1 - kSquareDecay);
  const double gain = std::sqrt(1 - std::pow(kSquareDecay, age)) / (1 - std::pow(kMeanDecay, age));
  at::Tensor move = rotated(rotated(mean_, false).div(square_.sqrt().add_(kFloor)), true);
  if (age % kStepsPerTurn == 0) {
    for (Side& side : sides_) turn(side, false);
  }
  return move.mul_(-gain);
}

std::vector<at::Tensor> Soap::state() const {
  std::vector all{mean_, square_};
  for (const Side& side : sides_) all.insert(all.end(), {side.covariance, side.basis});
  return all;
}

}  // namespace hailpinn
