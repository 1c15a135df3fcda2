#include "forward/scoring.hpp"

#include <set>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "forward/curve_table.hpp"
#include "forward/scouting.hpp"
#include "physics/adaptive.hpp"
#include "physics/newmark.hpp"

namespace hailpinn {
namespace {

// Of Newmark's method, whose steps cost far more under a typed law.
long longest_trial(const System& system) { return system.formula ? 5000 : 200'000; }

double sample_curve(const Response& response) {
  double sum = 0;
  for (int i = 0; i < kCurvePoints; ++i) {
    sum += response.state(grid_time(response.end(), i, kCurvePoints)).u;
  }
  return sum;
}

// The integrators are told the contact time, which the surrogate has to find.
Shot in_contact(const System& system, Shot shot) {
  const Response truth = solve_adaptive(system, shot, 1e-10);
  shot.duration = std::min(truth.end(), truth.contact_time().value_or(truth.end()));
  return shot;
}

double newmark_seconds(const System& system, const Shot& shot, long steps, int repeats) {
  const long timed = std::min(steps, longest_trial(system)),
             stride = std::max(1L, steps / kCurvePoints);
  const Scales scales = natural_scales(system, shot);
  const double seconds = least_seconds(repeats, [&] {
    if (system.formula) return sample_curve(solve_newmark(system, shot, timed));
    double sum = 0;
    run_newmark(system, shot, scales, *shot.duration / static_cast<double>(steps), timed, stride,
                [&](const Node& node) {
                  sum += node.state.u;
                  return true;
                });
    return sum;
  });
  return seconds * static_cast<double>(steps) / static_cast<double>(timed);
}

double adaptive_seconds(const System& system, const Shot& shot, double accuracy, int repeats) {
  const Response truth = solve_adaptive(system, shot);
  double tolerance = std::min(30 * accuracy, 1e-2);
  while (tolerance > kReferenceTolerance &&
         relative_l2(solve_adaptive(system, shot, tolerance), truth, kCurvePoints) > accuracy) {
    tolerance /= 3;
  }
  return least_seconds(repeats,
                       [&] { return sample_curve(solve_adaptive(system, shot, tolerance)); });
}

}  // namespace

std::vector<double> unseen_speeds(const Family& family) {
  if (family.low == family.high) return {family.low};
  std::vector<double> speeds;
  for (const double share : {0.01, 0.075, 0.375, 0.61, 0.75, 0.95}) {
    speeds.push_back(std::lerp(family.low, family.high, share));
  }
  return speeds;
}

double true_error(Surrogate& surrogate, const Response& truth, double v0) {
  const Model& model = surrogate.model();
  // A long motion needs more points, or the even grid could miss its errors.
  const Surrogate::Curve curve = surrogate.curve(v0);
  const int points = std::max(
      kCurvePoints, 8 * model.pieces * static_cast<int>(curve.end_window - curve.first_window));
  try {
    return relative_l2(surrogate.respond(v0, model.family.duration), truth, points);
  } catch (const Failure&) {
    return std::numeric_limits<double>::infinity();
  }
}

long fewest_newmark_steps(const System& system, const Shot& whole, double accuracy) {
  const Shot shot = in_contact(system, whole);
  const Response truth = solve_adaptive(system, shot);
  const double turns = *shot.duration / motion_scales(system, shot).time();
  long steps = std::clamp(std::lround(50 * turns), 100L, longest_trial(system));
  for (int round = 0; round < 8; ++round) {
    const double error = relative_l2(solve_newmark(system, shot, steps), truth, kCurvePoints);
    if (error <= accuracy && (error > 0.98 * accuracy || steps <= 20)) break;
    steps = std::max(20L, std::lround(std::ceil(1.002 * static_cast<double>(steps) *
                                                std::sqrt(error / accuracy))));
    if (steps > longest_trial(system)) break;
  }
  return steps;
}

Costs measure_costs(Surrogate& surrogate, double accuracy, int repeats) {
  constexpr int kBatch = 256;
  const Model& model = surrogate.model();
  const auto duration = model.family.duration;
  const double middle = model.frame.speed(0.5);
  const Shot shot =
      in_contact(model.system, model.family.shot(middle != 0 ? middle : model.frame.high));

  Costs costs;
  // One number of steps has to serve the whole range, as one model does.
  for (const double v0 : std::set{model.frame.low, shot.v0, model.frame.high}) {
    costs.newmark_steps = std::max(
        costs.newmark_steps, fewest_newmark_steps(model.system, model.family.shot(v0), accuracy));
  }
  costs.newmark = newmark_seconds(model.system, shot, costs.newmark_steps, repeats);
  costs.adaptive = adaptive_seconds(model.system, shot, accuracy, repeats);

  const Stopwatch watch;
  auto table = CurveTable::of(surrogate, kCurvePoints, duration, accuracy / 2);
  if (!table) {
    costs.surrogate =
        least_seconds(repeats, [&] { return sample_curve(surrogate.respond(shot.v0, duration)); });
    return costs;
  }
  costs.table = watch.seconds();
  std::array<double, kBatch> speeds{};
  for (int i = 0; i < kBatch; ++i) speeds[i] = model.frame.speed((i + 0.5) / kBatch);
  Rows<double> curves;
  costs.surrogate =
      least_seconds(repeats + 1,
                    [&] {
                      table->select(speeds);
                      table->curves(CurveTable::Quantity::displacement, curves);
                      return curves(kBatch - 1, kCurvePoints - 1) + table->end(kBatch - 1);
                    }) /
      kBatch;
  return costs;
}

}  // namespace hailpinn
