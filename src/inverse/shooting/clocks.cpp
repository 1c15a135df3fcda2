#include "inverse/shooting/clocks.hpp"

#include <numbers>

namespace hailpinn {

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

Retimed::Retimed(Setup original, Estimate fit, Values doubts, double factor)
    : setup(std::move(original)), estimate(std::move(fit)), times_(doubts.size()) {
  for (size_t r = 0; r < doubts.size(); ++r) {
    if (doubts[r] == 0) continue;
    Track& track = setup.tracks[r];
    std::vector<Knot>& knots = estimate.motions[r].knots;
    // One rounding, so that a knot that was on a sample stays on it.
    const auto stretched = [start = knots[0].t, by = factor * doubts[r]](double t) {
      return std::fma(t - start, by, t);
    };
    std::ranges::transform(track.time, std::back_inserter(times_[r]), stretched);
    for (Knot& knot : knots) knot.t = stretched(knot.t);
    track.time = times_[r];
    track.load = load_spline(track.time, track.record->load);
  }
}

}  // namespace hailpinn
