#include "inverse/shooting/hidden_drift.hpp"

namespace hailpinn {

std::optional<SystematicError> hidden_drift(const Setup& setup, const Calibration& at) {
  const auto hides = [&](const Track& track) {
    return track.impact && track.v0_free && track.traces.size() == 1 &&
           track.traces[0].channel == Channel::displacement && !track.record->signals[0].drifts;
  };
  if (setup.stated.drift_tolerance == 0 || std::ranges::none_of(setup.tracks, hides))
    return std::nullopt;
  const auto drifted = [&, hides](double deviations) {
    struct Owner {
      std::shared_ptr<const ForwardModel> model;
      std::vector<std::vector<double>> samples;
    };
    const auto owner = std::make_shared<Owner>(at.model);
    Calibration other = at;
    for (size_t r = 0; const Track& track : setup.tracks) {
      Sensor& sensor = other.records[r++].sensors[0];
      if (!hides(track)) continue;
      const double slope = deviations * setup.stated.drift_tolerance * sensor.size /
                           (track.time.back() - track.time[0]);
      std::vector<double>& samples = owner->samples.emplace_back();
      for (size_t i = 0; const double t : track.time)
        samples.push_back(sensor.measured[i++] + slope * (t - track.time[0]));
      sensor.measured = samples;
    }
    other.model = {owner, at.model.get()};
    return other;
  };
  return SystematicError{0.01, drifted, true};
}

}  // namespace hailpinn
