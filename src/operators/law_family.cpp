#include "operators/law_family.hpp"

namespace hailpinn {
namespace {

using Five = Eigen::Array<double, 5, 1>;

constexpr std::array kElastic{find_term("u"), find_term("u2"), find_term("u3"), find_term("u4"),
                              find_term("hertz")};
constexpr Term kViscous = find_term("v"), kHuntCrossley = find_term("hertz_v");
const Five kPowers{1, 2, 3, 4, 1.5};
// A little past the 1.25 that is promised, since a network is poorest at the edge of what it saw.
constexpr double kMostDamping = 1.35, kMostHuntCrossley = 0.7;

// Each term's share of the energy. Pure terms and pairs are drawn often, as users have them.
Five draw_shares(Random& random) {
  Five shares = Five::Zero();
  const double present = random.uniform(0.2, 1);
  while (shares.sum() == 0) {
    for (double& share : shares) {
      const double x = random.uniform() / present;
      share = x < 1 ? x * x * x : 0;
    }
  }
  return shares / shares.sum();
}

Five powers_of(double u) { return {u, u * u, u * u * u, u * u * u * u, u * std::sqrt(u)}; }

// What noise does to a fit: a few per cent of the curve, by coefficients that are large and cancel.
// The rows are u times Jacobi polynomials, orthogonal and of unit root mean square from 0 to 1.
void add_misfit(Law& law, const ScaledImpact& impact, Random& random) {
  static const Eigen::Matrix<double, 3, 5> modes{
      {-6.71, 8.94, 0, 0, 0}, {15.9, -52.9, 39.7, 0, 0}, {-30, 180, -315, 168, 0}};
  Eigen::RowVector3d sizes{0.02, 0.014, 0.008};
  for (double& size : sizes) size *= random.uniform(-1, 1);
  // Of 2 E / U. Hunt-Crossley damping makes the rebound slow and tender, so it is given less.
  const double force =
      law.contact_force({impact.depth}) * (law.has(kHuntCrossley) ? 1 : 2) / (impact.power + 1);
  const Five change = force * (sizes * modes).transpose().array() / powers_of(impact.depth);
  for (int i = 0; i < 5; ++i) law.coefficients[kElastic[i]] += change[i];
  law.coefficients[kViscous] += random.uniform(-0.03, 0.03) * force / impact.v0;
}

DrawnLaw draw_exact(Random& random) {
  // First for a speed of 1 and an undamped peak of 1.
  const Five forces = draw_shares(random) * (kPowers + 1) / 2;
  const double kind = random.uniform(), x = random.uniform();
  const double ratio = kind < 0.1 ? 0 : kMostDamping * (kind < 0.35 ? x * x : x);
  const double growing =
      std::min(kMostHuntCrossley, ratio * std::clamp(random.uniform(-2, 1.5), 0.0, 1.0));
  const double peak = std::exp(random.uniform(-11, -3)), v0 = std::exp(random.uniform(-1, 4));
  const Five powers = powers_of(peak);
  const double critical = 2 * std::sqrt(forces.sum()) * v0 / peak;
  Law law;
  for (int i = 0; i < 5; ++i)
    law.coefficients[kElastic[i]] = forces[i] * v0 * v0 / (peak * powers[i]);
  law.coefficients[kViscous] = (ratio - growing) * critical;
  law.coefficients[kHuntCrossley] = 2.5 * growing * critical / powers[4];
  return {{law, v0}, ratio, scale_impact(law, v0).value()};
}

}  // namespace

DrawnLaw draw_law(Random& random) {
  DrawnLaw drawn = draw_exact(random);
  if (random.uniform() > 0.3) return drawn;
  Law fitted = drawn.law;
  add_misfit(fitted, drawn.impact, random);
  const auto impact = scale_impact(fitted, drawn.v0);
  // A force that pulls the striker in by much might never let it go.
  if (!impact || impact->readings.head<kSensors>().minCoeff() < -0.02) return drawn;
  return {{fitted, drawn.v0}, drawn.damping_ratio, *impact};
}

std::string_view unlike_family(const Law& law, const std::optional<ScaledImpact>& impact) {
  if (law.has(Role::hysteretic) || law.has(kSignTerm) || law.has(kLoadTerm))
    return "it has hysteresis, dry friction or a load";
  if (!impact) return "its force does not stop the striker";
  if (impact->power < 0.75) return "its force softens";
  if (impact->power > 4.5) return "its force hardens faster than u^4";
  if (std::min(impact->viscous(), impact->hunt_crossley()) < -0.1) return "its damping is negative";
  // The most that the family has is that of u^4 alone.
  if (impact->viscous() + impact->hunt_crossley() > 4.6 || impact->hunt_crossley() > 1.7)
    return "it is too heavily damped";
  return {};
}

}  // namespace hailpinn
