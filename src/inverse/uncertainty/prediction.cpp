#include "inverse/uncertainty/prediction.hpp"

#include "inverse/uncertainty/assessment.hpp"
#include "inverse/shooting/refine.hpp"

namespace hailpinn {

RecordResult predict_record(const Setup& setup, const Estimate& fit, const Record& record) {
  Setup whole = setup;
  whole.system.law = setup.law(fit.coefficients);
  whole.unknown.clear();
  whole.tracks = {setup.test_track(record, fit)};
  const Track& track = whole.tracks[0];

  // The samples of a lead-in say nothing of the start, so the count begins after it.
  const int count = std::min<int>(index_at(track.time, track.start.t) + kStartSamples,
                                  std::ssize(track.time) - 1);
  Setup opening = whole;
  opening.tracks[0].time = track.time.first(count);
  for (Trace& trace : opening.tracks[0].traces) trace.values = trace.values.first(count);
  Shooting start(opening, {{}, {first_motion(track)}});
  start.descend({.max_steps = 50, .damping = 1e-6, .geodesic = false, .function_tolerance = 1e-6},
                History::Stage::shooting, nullptr);

  Estimate estimate = start.estimate();
  // The noise levels set the integrator's tolerance, which must suit the law's accuracy.
  double share = 1;
  for (size_t r = 0; r < setup.tracks.size(); ++r)
    share = std::min(share, noise_share(setup.tracks[r], fit.motions[r]));
  for (size_t c = 0; c < track.traces.size(); ++c)
    estimate.motions[0].noises[c] = share * track.traces[c].size;
  Shooting run(whole, estimate);
  return compare(whole, estimate, 0, run, run.rows(), count);
}

}  // namespace hailpinn
