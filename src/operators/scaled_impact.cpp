#include "operators/scaled_impact.hpp"

namespace hailpinn {
namespace {

using Sensed = Eigen::Array<double, kSensors, 1>;

// The Gauss-Lobatto points in sqrt(u). Quartics and Hertz's law are
// polynomials in that, so their integrals are exact.
const Sensed kRoots = (1 + Sensed{-1, -0.8717401485096066, -0.5917001814331423, -0.2092992179024789,
                                  0.2092992179024789, 0.5917001814331423, 0.8717401485096066, 1}) /
                      2;
const Sensed kPlaces = kRoots.square();
const Sensed kShares =
    kRoots * Sensed{1.0 / 28,           0.2107042271435060, 0.3411226924835044, 0.4124587946587039,
                    0.4124587946587039, 0.3411226924835044, 0.2107042271435060, 1.0 / 28};

// The law at rest, down to one depth.
struct LoadingCurve {
  double depth = 0;
  Sensed force, damping;
  double energy = 0, drag = 0;  // 2 E and D

  void take(const Law& law, double at) {
    const Sensed u = (depth = at) * kPlaces, none = Sensed::Zero();
    Sensed by_u, by_z;
    law.at(kSensors, {u.data(), none.data(), none.data(), none.data()},
           {force.data(), by_u.data(), damping.data(), by_z.data()});
    energy = 2 * depth * (kShares * force).sum();
    drag = depth * (kShares * damping).sum();
  }

  // Newton's method in logarithms, in which a sum of powers is nearly straight.
  bool find_depth(const Law& law, double v0, double start, double longest_step) {
    for (int i = 0; i < 30; ++i) {
      take(law, start);
      const double total = energy + drag * drag;
      const double slope = 2 * depth * (force[kSensors - 1] + drag * damping[kSensors - 1]) / total;
      if (!(total > 0 && slope > 0)) return false;
      const double step = std::log(v0 * v0 / total) / slope;
      if (std::abs(step) < 1e-7) return true;
      start *= std::exp(std::clamp(step, -longest_step, longest_step));
    }
    return false;
  }
};

}  // namespace

std::optional<ScaledImpact> scale_impact(const Law& law, double v0) {
  constexpr double kUsualDepth = 1e-3;
  LoadingCurve at;
  if (std::ranges::min(law.coefficients) >= 0) {
    if (!at.find_depth(law, v0, kUsualDepth, 30)) return std::nullopt;
  } else {
    // Such a law may turn over further out, so it is approached from a stiffer one.
    Law stiffer = law;
    for (double& coefficient : stiffer.coefficients) coefficient = std::abs(coefficient);
    if (!at.find_depth(stiffer, v0, kUsualDepth, 30) || !at.find_depth(law, v0, at.depth, 0.3))
      return std::nullopt;
  }
  if (!(at.energy > 0 && at.force[kSensors - 1] > 0)) return std::nullopt;

  ScaledImpact impact{v0, at.depth};
  const Sensed shape = at.force * (at.depth / at.energy);
  // The contact time grows with the logarithm of heavy damping.
  const double root = std::sqrt(at.energy), ratio = at.drag / root;
  const double squeeze = (ratio == 0 ? 1 : std::asinh(ratio) / ratio) / root;
  const double viscous = squeeze * at.depth * at.damping[0], growing = squeeze * at.drag - viscous;
  impact.readings << shape, viscous, growing;
  impact.power = 2 * shape[kSensors - 1] - 1;
  // An envelope of the family's contact times, which fill 50 to 97 % of it.
  const double softness = 1 / shape[kSensors - 1];
  impact.window = at.depth / v0 *
                  (2.3 + 1.05 * softness + 2.9 * (std::sqrt(1 + viscous * viscous) - 1) +
                   (9.7 * softness - 3.2) * growing / (1 + viscous));
  return impact;
}

Eigen::VectorXd sensor_places() { return kPlaces; }

}  // namespace hailpinn
