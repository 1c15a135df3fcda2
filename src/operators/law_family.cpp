#include "operators/law_family.hpp"

namespace hailpinn {
namespace {

// The terms that are a power of u alone.
constexpr bool is_spring(const TermInfo& term) {
  return term.role == Role::elastic && term.v_power == 0;
}
constexpr auto kSprings = [] {
  std::array<Term, std::ranges::count_if(kTerms, is_spring)> springs{};
  for (Term term = 0, count = 0; term < kTermCount; ++term) {
    if (is_spring(kTerms[term])) springs[count++] = term;
  }
  return springs;
}();
using BySpring = Eigen::Array<double, kSprings.size(), 1>;

// Hunt and Crossley's damping is u^n u', and viscous damping is that of n = 0.
constexpr Term dashpot(double u_power) {
  Term term = 0;
  while (kTerms.at(term).u_power != u_power || kTerms.at(term).v_power != 1) ++term;
  return term;
}
constexpr Term kViscous = dashpot(0), kHuntCrossley = dashpot(1.5);

// A little past the 1.25 that is promised, since a network is poorest at the edge of what it saw.
constexpr double kMostDamping = 1.35, kMostHuntCrossley = 0.7;

// Each term's share of the energy. Pure terms and pairs are drawn often, as users have them.
BySpring draw_shares(Random& random) {
  BySpring shares = BySpring::Zero();
  const double present = random.uniform(0.2, 1);
  while (shares.sum() == 0) {
    for (double& share : shares) {
      const double x = random.uniform() / present;
      share = x < 1 ? x * x * x : 0;
    }
  }
  return shares / shares.sum();
}

// At u, and a speed of 1.
double shape_of(Term term, double u) { return term_at(term, {{u, 1}}).value; }

// What noise does to a fit: a few per cent of the curve, by coefficients that are large and cancel.
// The rows are u times Jacobi polynomials, orthogonal and of unit root mean square from 0 to 1.
void add_misfit(Law& law, const ScaledImpact& impact, Random& random) {
  static const Eigen::Matrix<double, 3, 4> modes{
      {-6.71, 8.94, 0, 0}, {15.9, -52.9, 39.7, 0}, {-30, 180, -315, 168}};
  Eigen::RowVector3d sizes{0.02, 0.014, 0.008};
  for (double& size : sizes) size *= random.uniform(-1, 1);
  // Of 2 E / U. Hunt-Crossley damping makes the rebound slow and tender, so it is given less.
  const double force =
      law.contact_force({impact.depth}) * (law.has(kHuntCrossley) ? 1 : 2) / (impact.power + 1);
  const Eigen::RowVector4d by_power = sizes * modes;
  for (const Term term : kSprings) {
    for (int i = 0; i < by_power.size(); ++i) {
      if (kTerms[term].u_power == i + 1)
        law.coefficients[term] += force * by_power[i] / shape_of(term, impact.depth);
    }
  }
  law.coefficients[kViscous] += random.uniform(-0.03, 0.03) * force / impact.v0;
}

DrawnLaw draw_exact(Random& random) {
  // First for a speed of 1 and an undamped peak of 1.
  BySpring forces = draw_shares(random);
  for (int i = 0; const Term term : kSprings) forces[i++] *= (kTerms[term].u_power + 1) / 2;
  const double kind = random.uniform(), x = random.uniform();
  const double ratio = kind < 0.1 ? 0 : kMostDamping * (kind < 0.35 ? x * x : x);
  const double growing =
      std::min(kMostHuntCrossley, ratio * std::clamp(random.uniform(-2, 1.5), 0.0, 1.0));
  const double peak = std::exp(random.uniform(-11, -3)), v0 = std::exp(random.uniform(-1, 4));
  const double critical = 2 * std::sqrt(forces.sum()) * v0 / peak;
  Law law;
  for (int i = 0; const Term term : kSprings)
    law.coefficients[term] = forces[i++] * v0 * v0 / (peak * shape_of(term, peak));
  law.coefficients[kViscous] = (ratio - growing) * critical;
  law.coefficients[kHuntCrossley] = 2.5 * growing * critical / shape_of(kHuntCrossley, peak);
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
