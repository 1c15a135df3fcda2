#include "decision/outcome.hpp"

#include "base/error.hpp"
#include "decision/uncertain_law.hpp"
#include "physics/adaptive.hpp"
#include "physics/catalogue.hpp"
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

namespace {

// What the striker brings.
double energy_of(const System& system, const Shot& shot) {
  return system.unilateral() && shot.u0 == 0 ? system.mass.value_or(1) * shot.v0 * shot.v0 / 2 : 0;
}

Eigen::VectorXd listed(const System& system, const Shot& shot, const Summary& summary) {
  const bool lossy =
      system.formula || system.law.has(Role::damping) || system.law.has(Role::hysteretic);
  const double kept = std::isnan(summary.restitution) ? 0
                      : lossy                         ? std::pow(summary.restitution, 2)
                                                      : 1;
  return Eigen::Vector3d(summary.peak_force, summary.peak_displacement,
                         energy_of(system, shot) * (1 - kept));
}

// By the covariance of one law.
std::vector<Spread> spreads_of(const MeasuredLaw& law, const Shot& shot, const Summary& summary,
                               const Sampling& sampling, const ShotDoubts& doubts) {
  System system = law.system;
  Shot fired = shot;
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
    return listed(system, fired, summary_or_unstopped(system, fired));
  };
  // The caller's solver may be coarser than ours, which must not pass for a bend.
  const Eigen::VectorXd estimates = listed(system, shot, summary);
  const Eigen::VectorXd own = size == 0 ? estimates : quantities(Eigen::VectorXd::Zero(size));
  const Eigen::VectorXd gap =
      (estimates - own).allFinite() ? Eigen::VectorXd(estimates - own) : Eigen::VectorXd::Zero(3);
  // Each draw is a whole simulation, so a motion of many cycles gets fewer.
  const double turns =
      system.unilateral() ? 1 : shot.duration.value_or(0) / natural_scales(law.system, shot).time();
  const Sampling fewer{static_cast<int>(sampling.draws * std::clamp(100 / turns, 0.05, 1.0)),
                       sampling.seed};
  // Records leave a typed law free along a curved valley. A Gaussian draw would leave the valley,
  // so only its tangent is used.
  const double shrink = law.system.formula && law.misfit ? 100 : 1;
  return propagate(
      covariance, law.degrees_of_freedom,
      [&](const Eigen::VectorXd& change) -> Eigen::VectorXd {
        const Eigen::VectorXd there = quantities(change / shrink);
        return shrink > 1 && own.allFinite() ? Eigen::VectorXd(estimates + shrink * (there - own))
                                             : there + gap;
      },
      estimates, 1e-6 * shrink * Eigen::Vector3d(own[0], own[1], energy_of(law.system, shot)),
      fewer);
}

// No record has shown that a real law keeps its form, least of all one that only follows the
// records. These shares of the force, the depth and the energy were set on synthetic laws that no
// fit has.
Eigen::Array3d doubt_of_form(const MeasuredLaw& law, const Shot& shot, const Summary& summary) {
  const System& system = law.system;
  const bool curve = system.unilateral() &&
                     (system.formula ? is_curve(system.formula.get()) : law.terms.size() > 2);
  // For each factor e beyond the records.
  const double by_depth = 0.12, by_speed = curve ? 0.06 : 0.015;
  const auto beyond = [](double value, double most) {
    return std::log(std::max(value / most, 1.0));
  };
  const double further =
      std::hypot(by_depth * beyond(summary.peak_displacement, law.reach()),
                 by_speed * beyond(std::abs(shot.v0), law.fastest.value_or(kInfinity)));
  const Eigen::Array3d within = curve ? Eigen::Array3d(0.015, 0.04, 0.04) : Eigen::Array3d::Zero();
  return (within.square() + further * further).sqrt();
}

// Draws from each alternative by its weight, and then for what none of them knows.
std::vector<Spread> pooled_spreads(const MeasuredLaw& law, const Shot& shot, const Summary& summary,
                                   const Sampling& sampling, const ShotDoubts& doubts) {
  const Eigen::VectorXd estimates = listed(law.system, shot, summary);
  const Eigen::Array3d form = doubt_of_form(law, shot, summary);
  const double energy = energy_of(law.system, shot);
  std::array<std::vector<double>, kOutcomeNames.size()> draws;
  Random random(sampling.seed, Purpose::noise);
  for (const MeasuredLaw& each :
       law.alternatives.empty() ? std::span(&law, 1) : std::span(law.alternatives)) {
    const Sampling share{static_cast<int>(std::ceil(each.weight * sampling.draws)), sampling.seed};
    const std::vector<Spread> spreads =
        spreads_of(each, shot, summary_or_unstopped(each.system, shot), share, doubts);
    const Eigen::Array3d sd = (form.square() + std::pow(each.misfit.value_or(0), 2)).sqrt();
    for (int i = 0; i < share.draws; ++i) {
      for (const int q : {0, 1}) {
        // A tangent may reach past 0, which a peak cannot.
        const double peak = std::max(spreads[q].draw(random), 0.0);
        draws[q].push_back(std::isnan(peak) ? kInfinity : peak * std::exp(sd[q] * random.normal()));
      }
      // A share of a loss that is all but zero would be no doubt at all.
      const double lost = spreads[2].draw(random);
      draws[2].push_back(std::clamp(
          lost + sd[2] * std::sqrt(energy * std::max(lost, 0.1 * energy)) * random.normal(), 0.0,
          doubts.any() ? kInfinity : energy));
    }
  }
  std::vector<Spread> pooled;
  pooled.reserve(draws.size());
  for (Eigen::Index q = 0; std::vector<double>& each : draws)
    pooled.emplace_back(estimates[q++], std::move(each));
  return pooled;
}

}  // namespace

std::vector<Spread> outcomes(const MeasuredLaw& law, const Shot& shot, const Summary& summary,
                             const Sampling& sampling, const ShotDoubts& doubts) {
  std::vector<Spread> spreads;
  if (is_backed(law, summary)) {
    spreads = (law.misfit ? pooled_spreads : spreads_of)(law, shot, summary, sampling, doubts);
  } else {
    for (const double estimate : listed(law.system, shot, summary))
      spreads.emplace_back(estimate, kNotKnown, law.degrees_of_freedom);
  }
  // A duration that ends in contact leaves open what the striker will lose.
  if (shot.duration && std::isnan(summary.restitution)) spreads[2] = {kNotKnown, 0, 0};
  return spreads;
}

}  // namespace hailpinn
