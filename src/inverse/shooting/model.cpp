#include "inverse/shooting/model.hpp"

#include "inverse/shooting/clocks.hpp"
#include "inverse/shooting/hidden_drift.hpp"

namespace hailpinn {

std::vector<Leg> legs_of(const System& system, const Track& track, const Motion& motion) {
  // The mean of many samples resolves far less than their noise, and errors gather until the
  // damping has forgotten them.
  const double drag =
      (system.loading_force(0, track.speed) - system.loading_force(0)) / (track.mass * track.speed);
  const double memory = std::fmin(track.end - track.start.t, 2 / std::max(drag, 1e-300));
  const double resolved = noise_share(track, motion) / std::sqrt(track.time.size());
  double error = 0.03 * resolved / (1 + memory / track.half_cycle);
  // Flights fix the rebound far better than the rest of the law. Across a kink, derivatives err by
  // the root of the tolerance, which would lend that precision to every parameter.
  if (!track.bounces.empty()) error = std::min(error, resolved * resolved);
  const double tolerance =
      std::clamp(motion.slack * error, 1e-13, std::min(1e-6 * motion.slack, 1e-5));
  const std::vector<Knot>& knots = motion.knots;
  std::vector<Leg> legs(knots.size());
  for (size_t k = 0; k < knots.size(); ++k) {
    const double end = k + 1 < knots.size() ? knots[k + 1].t : track.time.back();
    const bool timed = track.timed(k);
    legs[k] = {
        knots[k], end, timed, !timed && (k > 0 || track.u0_fitted()), k > 0 || track.v0_fitted(),
        tolerance};
    legs[k].hasty = motion.hasty;
  }
  return legs;
}

ShootingModel::ShootingModel(std::shared_ptr<const Setup> setup, const Estimate& estimate,
                             double tightness)
    : setup_(std::move(setup)),
      motions_(estimate.motions),
      own_gains_(estimate.own_gains),
      tightness_(tightness) {
  for (size_t r = 0; const Track& track : setup_->tracks) {
    const std::vector<Knot>& knots = motions_[r++].knots;
    std::vector<Segment>& segments = segments_.emplace_back();
    const int states = track.rig.size;
    int first = 0;
    for (size_t k = 1; k < knots.size(); ++k) {
      const int next =
          track.bounces.empty() ? index_at(track.time, knots[k].t) : track.bounces[k - 1].first;
      segments.push_back({first, next - first, states, states, states});
      first = next;
    }
    segments.push_back({first, static_cast<int>(track.time.size()) - first, states, 0, 1});
  }
}

RecordLayout ShootingModel::layout(size_t r, const FittedRecord& record) const {
  const Track& track = setup_->tracks[r];
  RecordLayout layout{segments_[r], track.onset_free + track.u0_free + track.v0_free +
                                        2 * static_cast<int>(track.bounces.size())};
  // A trace that jumps at first contact does without the two samples around it. Otherwise the
  // cost would jump as well, each time that the estimated instant passed a sample.
  for (size_t k = 0; k <= track.bounces.size() && track.record->filter.order == 0; ++k) {
    if (!track.timed(k)) continue;
    const int contact = index_at(track.time, record.states[k * track.rig.size]);
    for (int c = 0; c < std::ssize(track.traces); ++c) {
      if (!track.traces[c].quiet || track.traces[c].channel == Channel::displacement) continue;
      for (const int i : {contact - 1, contact}) {
        const std::pair place(c, i);
        if (i >= 0 && i < std::ssize(track.time) && std::ranges::count(layout.blind, place) == 0)
          layout.blind.push_back(place);
      }
    }
  }
  return layout;
}

std::string ShootingModel::failure_message() const {
  return setup_->system.formula
             ? "the law runs away, or is too stiff to follow, wherever the fit sets out: check its "
               "signs, the starts in system.parameters, and system.contact"
             : "the law that the records first suggest runs away: check the terms, their bounds "
               "and "
               "system.contact";
}

std::vector<SystematicError> ShootingModel::systematic_errors(const Calibration& at) const {
  std::vector<SystematicError> errors = clock_errors(*setup_, at);
  if (auto drift = hidden_drift(*setup_, at)) errors.push_back(std::move(*drift));
  return errors;
}

Motion ShootingModel::motion(size_t r, const FittedRecord& record) const {
  Motion result = motions_[r];
  auto state = record.states.begin();
  for (size_t k = 0; Knot& knot : result.knots) {
    (setup_->tracks[r].timed(k++) ? knot.t : knot.u) = *state++;
    knot.v = *state++;
    for (double& each : knot.more) each = *state++;
  }
  for (size_t c = 0; const Sensor& sensor : record.sensors) {
    result.offsets[c] = sensor.offset;
    result.noises[c++] = sensor.noise;
  }
  return result;
}

Estimate ShootingModel::estimate(const Calibration& at) const {
  const auto rig = at.values.begin() + setup_->terms();
  Estimate estimate{{at.values.begin(), rig}, {}, {rig, at.values.end()}, own_gains_};
  for (size_t r = 0; r < at.records.size(); ++r)
    estimate.motions.push_back(motion(r, at.records[r]));
  return estimate;
}

}  // namespace hailpinn
