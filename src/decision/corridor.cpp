#include "decision/corridor.hpp"

#include "decision/uncertain_law.hpp"
#include "estimation/algebra.hpp"
#include "estimation/prediction_band.hpp"
#include "inverse/shooting/shooting.hpp"

namespace hailpinn {
namespace {

Corridor draw(const Track& track, Calibration at, const Eigen::MatrixXd& changes, double level) {
  for (Sensor& sensor : at.records[0].sensors)
    sensor.noise = std::max(sensor.noise, kLeastNoiseShare * sensor.size);
  Corridor corridor{{track.time.begin(), track.time.end()}};
  for (double& t : corridor.time) t += track.record->origin;
  double judged = 0, outside = 0;
  for (size_t c = 0; auto& [low, high] : prediction_bands(std::move(at), changes, level)) {
    const Trace& trace = track.traces[c++];
    for (size_t i = 0; i < low.size(); ++i) {
      judged += std::isnan(low[i]) ? 0 : 1;
      if (!(trace.values[i] < low[i] || trace.values[i] > high[i])) continue;
      ++outside;
      corridor.first_exit = std::fmin(corridor.first_exit, corridor.time[i]);
    }
    corridor.bands.push_back({trace.channel,
                              {trace.values.begin(), trace.values.end()},
                              std::move(low),
                              std::move(high)});
  }
  if (judged > 0) corridor.share_outside = outside / judged;
  return corridor;
}

}  // namespace

std::vector<Corridor> draw_corridors(const MeasuredLaw& baseline, const Diagnosis& diagnosis,
                                     const Criteria& criteria) {
  System system = baseline.system;
  system.set_gravity(0);
  Setup alone(diagnosis.problem, diagnosis.fit.reading);
  const std::vector<Track> tracks = std::move(alone.tracks);
  alone.system.law.coefficients = system.law.coefficients;
  alone.system.parameters = system.parameters;
  alone.unknown.clear();
  std::vector<Term> terms;
  for (Term term = 0; term < system.numbers(); ++term) {
    if (system.number(term) == 0 && std::ranges::count(baseline.terms, term) == 0) continue;
    terms.push_back(term);
    alone.unknown.push_back({term});
  }
  Eigen::MatrixXd changes = rows_for(terms, baseline, square_root(covariance_of(baseline)));
  if (criteria.scatter > 0) {
    changes.conservativeResize(Eigen::NoChange, changes.cols() + 2);
    changes.rightCols(2) = (criteria.scatter * coefficients_of(terms, system)).asDiagonal() *
                           groups_of(terms, baseline);
  }
  std::vector<Corridor> corridors;
  for (size_t r = 0; r < tracks.size(); ++r) {
    alone.tracks = {tracks[r]};
    const Estimate& found = diagnosis.fit.estimate;
    const Estimate start{
        values_in(system, alone.unknown), {found.motions[r]}, found.rig, found.own_gains};
    corridors.push_back(draw(tracks[r], by_shooting(alone, start), changes, criteria.level));
  }
  return corridors;
}

}  // namespace hailpinn
