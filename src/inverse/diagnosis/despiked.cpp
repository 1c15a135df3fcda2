#include "inverse/diagnosis/despiked.hpp"

#include <ranges>

#include "inverse/signal/spikes.hpp"

namespace hailpinn {
namespace {

std::vector<Spike> spikes_in(const Problem& problem) {
  // Of the signal. The last bit of a converter that flickers is no spike.
  constexpr double kLeast = 0.05;
  std::vector<Spike> spikes;
  for (const auto& [r, record] : std::views::enumerate(problem.records)) {
    for (size_t c = 0; c < record.signals.size() && !record.test; ++c) {
      const Values values = record.signals[c].values;
      for (const int i : find_spikes(values, kLeast * rms_about(values, mean_of(values))))
        spikes.push_back({static_cast<size_t>(r), c, static_cast<size_t>(i)});
    }
  }
  return spikes;
}

std::vector<Spike> spikes_in(const Problem& problem, const Attempt& attempt) {
  constexpr double kLeast = 0.02;
  OutputError fitted(by_shooting(attempt.setup, attempt.fit.estimate));
  const Eigen::VectorXd rows = fitted.rows();
  std::vector<Spike> spikes;
  for (size_t r = 0, index = 0; r < problem.records.size(); ++r) {
    if (problem.records[r].test) continue;
    const Track& track = attempt.setup.tracks[index];
    const Motion& motion = attempt.fit.estimate.motions[index];
    for (size_t c = 0; c < track.traces.size(); ++c) {
      const std::vector<double> residual = fitted.series(rows, index, c);
      for (const int i : find_spikes(residual, kLeast * track.traces[c].size / motion.noises[c])) {
        // It must be the record's own, and not a jump or a corner that the model misplaces.
        const Values x = track.traces[c].values;
        if (i == 0 || i + 1 == std::ssize(x) ||
            !((x[i - 1] + x[i + 1] - 2 * x[i]) / residual[i] > 1.4 * motion.noises[c]))
          continue;
        // First contact may be a jump.
        if (track.impact && std::abs(track.time[i] - motion.knots[0].t) < 3 * track.step) continue;
        spikes.push_back(
            {r, c, static_cast<size_t>(index_at(problem.records[r].time, track.time[i]))});
      }
    }
    ++index;
  }
  return spikes;
}

}  // namespace

Despiked::Despiked(const Problem& problem) : given_(problem) {
  if (problem.diagnose) remove(spikes_in(problem));
}

bool Despiked::remove_after(const Attempt& attempt) {
  return given_.diagnose && remove(spikes_in(**this, attempt));
}

bool Despiked::remove(const std::vector<Spike>& spikes) {
  if (spikes.empty()) return false;
  remove_spikes(copy_ ? *copy_ : copy_.emplace(given_), spikes);
  spikes_.insert(spikes_.end(), spikes.begin(), spikes.end());
  return true;
}

}  // namespace hailpinn
