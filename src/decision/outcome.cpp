#include "decision/outcome.hpp"

#include "base/error.hpp"
#include "decision/uncertain_law.hpp"
#include "physics/adaptive.hpp"
#include "physics/presets.hpp"
#include "physics/scales.hpp"

namespace hailpinn {

Summary summary_or_unstopped(const System& system, const Shot& shot) {
  try {
    return solve_adaptive(system, shot, 1e-8).summary();
  } catch (const Failure&) {
    return kUnstopped;
  }
}

std::vector<Spread> outcomes(const MeasuredLaw& law, const Shot& shot, const Summary& summary,
                             const Sampling& sampling, const ShotDoubts& doubts) {
  System system = law.system;
  const bool lossy =
      system.formula || system.law.has(Role::damping) || system.law.has(Role::hysteretic);
  Shot fired = shot;
  const auto energy = [&] {
    return system.unilateral() && shot.u0 == 0 ? system.mass.value_or(1) * fired.v0 * fired.v0 / 2
                                               : 0;
  };
  const auto listed = [&](const Summary& each) -> Eigen::VectorXd {
    const double kept = std::isnan(each.restitution) ? 0
                        : lossy                      ? std::pow(each.restitution, 2)
                                                     : 1;
    return Eigen::Vector3d(each.peak_force, each.peak_displacement, energy() * (1 - kept));
  };
  const Eigen::Index terms = std::ssize(law.terms), size = terms + (doubts.any() ? 3 : 0);
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(size, size);
  covariance.topLeftCorner(terms, terms) = covariance_of(law);
  if (doubts.any())
    covariance.diagonal().tail(3) =
        Eigen::Array3d(doubts.speed, doubts.mass, doubts.gravity).square();
  const auto quantities = [&](const Eigen::VectorXd& change) {
    system = law.system;
    for (int j = 0; j < terms; ++j) system.move(law.terms[j], change[j]);
    if (doubts.any()) {
      fired.v0 = shot.v0 + change[terms];
      if (system.mass) system = with_striker(system, *system.mass * std::exp(change[terms + 1]));
      system.set_gravity(system.gravity + change[terms + 2]);
    }
    return listed(summary_or_unstopped(system, fired));
  };
  // The caller's solver may be coarser than ours, which must not pass for a bend.
  const Eigen::VectorXd estimates = listed(summary);
  const Eigen::VectorXd own = size == 0 ? estimates : quantities(Eigen::VectorXd::Zero(size));
  const Eigen::VectorXd gap =
      (estimates - own).allFinite() ? Eigen::VectorXd(estimates - own) : Eigen::VectorXd::Zero(3);
  // Each draw is a whole simulation, so a motion of many cycles gets fewer.
  const double turns =
      system.unilateral() ? 1 : shot.duration.value_or(0) / natural_scales(law.system, shot).time();
  const Sampling fewer{static_cast<int>(sampling.draws * std::clamp(100 / turns, 0.05, 1.0)),
                       sampling.seed};
  std::vector<Spread> spreads = propagate(
      covariance, law.degrees_of_freedom,
      [&](const Eigen::VectorXd& change) -> Eigen::VectorXd { return quantities(change) + gap; },
      estimates, 1e-6 * Eigen::Vector3d(own[0], own[1], energy()), fewer);
  // A duration that ends in contact leaves open what the striker will lose.
  if (shot.duration && std::isnan(summary.restitution)) spreads[2] = {kNotKnown, 0, 0};
  return spreads;
}

}  // namespace hailpinn
