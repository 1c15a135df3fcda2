#include "forward/scouting.hpp"

#include "base/format.hpp"
#include "base/roots.hpp"
#include "physics/adaptive.hpp"
#include "physics/event_solver.hpp"

namespace hailpinn {
namespace {

constexpr double kCoarse = 1e-9;

MotionScales scales_of(const System& system, const Shot& shot) {
  if (!system.formula) return {natural_scales(system, shot)};
  const FullEquation::Vector sizes = early_sizes(system, shot);
  const Scales at_rest{std::max(sizes[0], 1.0),
                       std::max(sizes[0], 1.0) / shot.duration.value_or(1)};
  return {sizes[0] > 0 && sizes[1] > 0 ? Scales{sizes[0], sizes[1]} : at_rest,
          {sizes.begin() + 2, sizes.begin() + 2 + further_states(system)}};
}

}  // namespace

std::vector<MotionScales> motion_scales(const System& system, const Family& family,
                                        const Eigen::VectorXd& speeds) {
  std::vector<MotionScales> all;
  for (const double v0 : speeds) all.push_back(scales_of(system, family.shot(v0)));
  // A state that hardly moves at one speed, as a slip just past its limit, is sized by the others.
  for (size_t k = 0; k < all[0].states.size(); ++k) {
    double per_length = 0;
    for (const MotionScales& each : all)
      per_length = std::max(per_length, each.states[k] / each.length);
    for (MotionScales& each : all)
      each.states[k] =
          per_length > 0 ? std::max(each.states[k], 0.1 * per_length * each.length) : 1;
  }
  return all;
}

Scales motion_scales(const System& system, const Shot& shot) { return scales_of(system, shot); }

double fading_time(const System& system, double u0, double v0) {
  constexpr int kParts = 32;
  const Response response = solve_adaptive(system, {u0, v0}, kCoarse);
  if (!response.contact_time())
    throw Failure(formatted("at {:.4g} m/s the striker never leaves: raise conditions.v0", v0));
  const auto force = [&](double part) {
    return response.sample(part / kParts * response.end()).force;
  };
  std::array<double, kParts + 1> forces{};
  for (int part = 0; part < kParts; ++part) forces[part] = force(part);
  const double faint = 100 * kCoarse * std::ranges::max(forces);
  int last = kParts - 1;
  while (last > 0 && !(forces[last] > faint)) --last;
  const auto excess = [&](double part) { return force(part) - faint; };
  const double part = find_root(excess, {1.0 * last, forces[last] - faint},
                                {last + 1.0, forces[last + 1] - faint}, 1e-6);
  return part / kParts * response.end();
}

bool meets_again(const System& system, const Shot& shot) {
  if (!system.formula || !system.unilateral() || !shot.duration) return false;
  const Response response = solve_adaptive(system, shot, kCoarse);
  if (!response.contact_time()) return false;
  const double leaving = response.state(*response.contact_time()).v;
  const double change = response.state(response.end()).v - leaving -
                        system.gravity * (response.end() - *response.contact_time());
  return std::abs(change) > 1e-7 * std::max(std::abs(shot.v0), std::abs(leaving));
}

}  // namespace hailpinn
