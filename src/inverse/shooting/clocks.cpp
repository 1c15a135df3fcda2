#include "inverse/shooting/clocks.hpp"

#include <numbers>

#include "inverse/shooting/shooting.hpp"
#include "inverse/signal/load_spline.hpp"

namespace hailpinn {
namespace {

// For each, the doubt of each track, which is 0 on another clock.
std::vector<std::vector<double>> doubtful_clocks(const Setup& setup) {
  std::vector<std::vector<double>> clocks;
  std::vector<const Track*> founders;
  for (size_t r = 0; r < setup.tracks.size(); ++r) {
    const Track& track = setup.tracks[r];
    const double doubt = track.record->clock_doubt;
    if (doubt == 0) continue;
    const auto could_share = [&](const Track* other) {
      const double reach = std::numbers::sqrt3 * (doubt + other->record->clock_doubt);
      return std::abs(track.step / other->step - 1) <= reach + 1e-9;
    };
    const size_t clock = std::ranges::find_if(founders, could_share) - founders.begin();
    if (clock == clocks.size()) {
      founders.push_back(&track);
      clocks.emplace_back(setup.tracks.size());
    }
    clocks[clock][r] = doubt;
  }
  return clocks;
}

// With each track's times, load and knots stretched about its start, by `factor` times its doubt.
Calibration retimed(const Setup& setup, const Calibration& at, Values doubts, double factor) {
  struct Owner {
    Setup setup;
    std::vector<std::vector<double>> times;
  };
  const auto owner =
      std::make_shared<Owner>(setup, std::vector<std::vector<double>>(doubts.size()));
  Estimate estimate = estimate_of(at);
  for (size_t r = 0; r < doubts.size(); ++r) {
    estimate.motions[r].slack = 0.01;  // the integrator's error must not pass for the clock's
    if (doubts[r] == 0) continue;
    Track& track = owner->setup.tracks[r];
    std::vector<Knot>& knots = estimate.motions[r].knots;
    // One rounding, so that a knot that was on a sample stays on it.
    const auto stretched = [start = knots[0].t, by = factor * doubts[r]](double t) {
      return std::fma(t - start, by, t);
    };
    std::ranges::transform(track.time, std::back_inserter(owner->times[r]), stretched);
    for (Knot& knot : knots) knot.t = stretched(knot.t);
    track.time = owner->times[r];
    track.load = load_spline(track.time, *track.record);
  }
  return by_shooting({owner, &owner->setup}, estimate);
}

}  // namespace

std::vector<SystematicError> clock_errors(const Setup& setup, const Calibration& at) {
  std::vector<SystematicError> errors;
  for (const std::vector<double>& doubts : doubtful_clocks(setup)) {
    // A step that shifts no record's phase by more than a hundredth of a radian.
    double phase = 0, resolved = kInfinity;
    for (size_t r = 0; const Track& track : setup.tracks) {
      const double halves = (track.time.back() - track.start.t) / track.half_cycle;
      const Sensor& sensor = at.records[r].sensors[0];
      resolved = std::min(resolved, sensor.noise / sensor.size /
                                        std::sqrt(track.time.size() * setup.tracks.size()));
      phase = std::max(phase, doubts[r++] * 3 * std::max(halves, 3.0));
    }
    if (phase < 0.01 * resolved) continue;  // as when a file has ten digits
    errors.push_back(
        {0.01 / phase, [&, doubts](double factor) { return retimed(setup, at, doubts, factor); }});
  }
  return errors;
}

}  // namespace hailpinn
