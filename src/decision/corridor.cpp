#include "decision/corridor.hpp"

#include "base/statistics.hpp"
#include "estimation/spread.hpp"
#include "inverse/uncertainty/bootstrap.hpp"
#include "inverse/shooting/clocks.hpp"
#include "inverse/shooting/refine.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;

// Laws that are each one standard deviation from the baseline, in independent ways.
std::vector<Law> neighbours(const MeasuredLaw& baseline, double scatter) {
  const Eigen::MatrixXd root = covariance_root(baseline);
  std::vector<Law> laws;
  for (const auto& change : root.colwise()) laws.push_back(shifted(baseline, change));
  if (scatter == 0) return laws;
  for (const Role role : {Role::elastic, Role::damping})
    laws.push_back(scaled(baseline.system.law, role, 1 + scatter));
  return laws;
}

// Fits only the start and the offsets. Gives (model - measured) / noise by trace, and NaN where a
// sample is not used.
std::vector<ArrayXd> follow(Setup& setup, const Law& law, Estimate& estimate) {
  setup.system.law.coefficients = law.coefficients;
  Shooting shooting(setup, estimate);
  if (shooting.rows().allFinite()) settle(shooting, nullptr);
  estimate = shooting.estimate();
  const Eigen::VectorXd rows = shooting.rows();
  std::vector<ArrayXd> misfits;
  for (size_t c = 0; c < setup.tracks[0].traces.size(); ++c) {
    const std::vector<double> series = shooting.series(rows, 0, c);
    ArrayXd& misfit = misfits.emplace_back(series.size());
    for (int i = 0; i < misfit.size(); ++i)
      misfit[i] = shooting.uses(0, c, i) ? series[i] : kNotKnown;
  }
  return misfits;
}

Corridor draw(Setup& alone, Motion motion, const MeasuredLaw& baseline, const Criteria& criteria) {
  const Track& track = alone.tracks[0];
  const size_t traces = track.traces.size();
  for (size_t c = 0; c < traces; ++c)
    motion.noises[c] = std::max(motion.noises[c], kLeastNoiseShare * track.traces[c].size);
  Estimate estimate{{}, {motion}};
  const std::vector<ArrayXd> misfits = follow(alone, baseline.system.law, estimate);
  Corridor corridor{{track.time.begin(), track.time.end()}};
  for (double& t : corridor.time) t += track.record->origin;
  if (misfits[0].isInf().any()) return corridor;

  std::vector<ArrayXd> variances(traces, ArrayXd::Ones(misfits[0].size()));
  const auto widen = [&](const std::vector<ArrayXd>& moved) {
    for (size_t c = 0; c < traces; ++c) variances[c] += (moved[c] - misfits[c]).square();
  };
  for (const Law& law : neighbours(baseline, criteria.scatter)) {
    Estimate nearby = estimate;
    widen(follow(alone, law, nearby));
  }
  for (const std::vector<double>& doubts : doubtful_clocks(alone)) {
    Retimed slow(alone, estimate, doubts, 1);
    widen(follow(slow.setup, baseline.system.law, slow.estimate));
  }
  double judged = 0, outside = 0;
  for (size_t c = 0; c < traces; ++c)
    judged += static_cast<double>((!(variances[c] + misfits[c]).isNaN()).count());
  // Sidak's bound holds however the samples are correlated, and is exact for white noise.
  const double each = -std::expm1(std::log1p(-criteria.level) / judged);
  const double factor = student_quantile(kInfinity, 1 - each / 2);
  for (size_t c = 0; c < traces; ++c) {
    const Values values = track.traces[c].values;
    Corridor::Band& band = corridor.bands.emplace_back(
        Corridor::Band{track.traces[c].channel, {values.begin(), values.end()}});
    for (int i = 0; i < std::ssize(values); ++i) {
      const double half = factor * std::sqrt(variances[c][i]);
      band.low.push_back(values[i] + motion.noises[c] * (misfits[c][i] - half));
      band.high.push_back(values[i] + motion.noises[c] * (misfits[c][i] + half));
      if (!(std::abs(misfits[c][i]) > half)) continue;
      ++outside;
      corridor.first_exit = std::fmin(corridor.first_exit, corridor.time[i]);
    }
  }
  corridor.share_outside = outside / judged;
  return corridor;
}

}  // namespace

std::vector<Corridor> draw_corridors(const MeasuredLaw& baseline, const Diagnosis& diagnosis,
                                     const Criteria& criteria) {
  Setup alone(diagnosis.problem, reading_of(diagnosis.fit));
  const Estimate fitted = unflatten(alone, diagnosis.fit);
  const std::vector<Track> tracks = std::move(alone.tracks);
  alone.unknown.clear();
  std::vector<Corridor> corridors;
  for (size_t r = 0; r < tracks.size(); ++r) {
    alone.tracks = {tracks[r]};
    corridors.push_back(draw(alone, fitted.motions[r], baseline, criteria));
  }
  return corridors;
}

}  // namespace hailpinn
