#include "inverse/uncertainty/prediction.hpp"

#include "inverse/shooting/refine.hpp"
#include "inverse/uncertainty/assessment.hpp"

namespace hailpinn {

RecordResult predict_record(const Setup& setup, const Estimate& fit, const Record& record) {
  Setup whole = setup;
  whole.system = setup.at(fit.coefficients);
  whole.unknown.clear();
  whole.tracks = {setup.test_track(record, fit)};
  // Nothing says when its later bounces begin.
  whole.tracks[0].span_bounces(false);
  const Track& track = whole.tracks[0];
  for (size_t j = 0; RigUnknown& each : whole.rig) {
    each.lower = each.upper = fit.rig[j++];
    each.prior.reset();
  }

  // The samples of a lead-in say nothing of the start, so the count begins after it.
  const int count = std::min<int>(index_at(track.time, track.start.t) + kStartSamples,
                                  std::ssize(track.time) - 1);
  Setup opening = whole;
  opening.tracks[0].time = track.time.first(count);
  for (Trace& trace : opening.tracks[0].traces) trace.values = trace.values.first(count);
  OutputError start(by_shooting(opening, {{}, {first_motion(track)}, fit.rig}));
  start.descend({.max_steps = 50, .damping = 1e-6, .geodesic = false, .function_tolerance = 1e-6},
                History::Stage::output_error, nullptr);

  Estimate estimate = estimate_of(start.calibration());
  // The noise levels set the integrator's tolerance, which must suit the law's accuracy.
  double share = 1;
  for (size_t r = 0; r < setup.tracks.size(); ++r)
    share = std::min(share, noise_share(setup.tracks[r], fit.motions[r]));
  for (size_t c = 0; c < track.traces.size(); ++c)
    estimate.motions[0].noises[c] = share * track.traces[c].size;
  OutputError run(by_shooting(whole, estimate));
  const Eigen::VectorXd rows = run.rows();
  const FittedRecord& fitted = run.calibration().records[0];
  RecordResult result = start_result(track, estimate.motions[0]);
  for (size_t c = 0; const Signal& signal : track.record->signals)
    result.channels.push_back(
        as_recorded(compare_sensor(run, rows, fitted, 0, c++, count), signal));
  return result;
}

}  // namespace hailpinn
