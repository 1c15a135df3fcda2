#pragma once

#include "inverse/shooting/flow.hpp"

namespace hailpinn {

// Gauss-Legendre from 0 to 1, with the weights.
inline constexpr std::array<std::array<double, 2>, 3> kGaussPoints{
    {{0.1127016653792583, 5.0 / 18}, {0.5, 8.0 / 18}, {0.8872983346207417, 5.0 / 18}}};

// Takes in the crest of a force over one step, from 0 to 1, by parabolas through ever closer
// points.
template <class T>
void raise_peak(T& peak, auto force) {
  double centre = 0.5;
  for (const double reach : {0.5, 0.1, 0.01, 0.0}) {
    const T middle = force(centre);
    if (std::abs(middle[0]) > std::abs(peak[0])) peak = middle;
    if (reach == 0 || (reach < 0.5 && std::abs(middle[0]) < 0.9 * std::abs(peak[0]))) return;
    const double left = std::abs(force(centre - reach)[0]),
                 right = std::abs(force(centre + reach)[0]);
    const double bend = 2 * std::abs(middle[0]) - left - right;
    const double move =
        bend > 0 ? reach * (right - left) / (2 * bend) : std::copysign(reach, right - left);
    centre = std::clamp(centre + move, 0.0, 1.0);
  }
}

// What a motion asks of the structure; per unit mass without a mass. First, the largest magnitude
// of the contact force. Then the kinetic energy that a striker has lost when it leaves, or else the
// work of the damping.
std::vector<DerivedQuantity> demand(const Setup& setup, Values coefficients, const Track& track,
                                    std::span<const Leg> legs);

}  // namespace hailpinn
