#include "decision/experiment.hpp"

#include "decision/uncertain_law.hpp"
#include "estimation/algebra.hpp"
#include "inverse/shooting/shooting.hpp"

namespace hailpinn {
namespace {

// The true motions, with the noise levels that the sensors will have.
Estimate true_estimate(const Setup& setup, const Truth& truth,
                       const std::vector<CleanRecord>& clean) {
  Estimate estimate;
  for (const Unknown& each : setup.unknown)
    estimate.coefficients.push_back(truth.system.number(each.term));
  for (size_t r = 0; r < clean.size(); ++r) {
    const Track& track = setup.tracks[r];
    Motion& motion = estimate.motions.emplace_back(first_motion(track));
    motion.knots = {{clean[r].start, truth.shots[r].u0, truth.shots[r].v0}};
    for (size_t c = 0; c < track.traces.size(); ++c)
      motion.noises[c] = std::max(clean[r].noises[c], 1e-8 * track.traces[c].size);
  }
  return estimate;
}

Calibration simulate(const Experiment& experiment, Values speeds) {
  struct Posed {
    Problem problem;
    std::optional<Setup> setup;
  };
  const Truth truth = experiment.fired_at(speeds);
  const std::vector<CleanRecord> clean = make_clean_records(truth, experiment.sensors);
  const auto posed = std::make_shared<Posed>(pose_problem(truth, experiment.unknown));
  for (const CleanRecord& each : clean) posed->problem.records.push_back(each.record);
  const Setup& setup = posed->setup.emplace(
      posed->problem, experiment.sensors.lead_in > 0 ? Reading::generous : Reading::plain);
  return by_shooting({posed, &setup}, true_estimate(setup, truth, clean));
}

}  // namespace

Truth Experiment::fired_at(Values speeds) const {
  Truth truth{rough};
  for (const double v0 : speeds) truth.shots.push_back({shot.u0, v0, shot.duration});
  return truth;
}

DesignProblem Experiment::design_problem() const {
  DesignProblem problem{[this](Values speeds) { return simulate(*this, speeds); },
                        sensors.correlation};
  if (!earlier) return problem;
  // A term that the earlier fit had and this one lacks is taken as held.
  std::vector<Term> terms(unknown.size());
  std::ranges::transform(unknown, terms.begin(), &Unknown::term);
  const Eigen::MatrixXd rows = rows_for(terms, *earlier, inverse_positive(covariance_of(*earlier)));
  problem.precision = rows_for(terms, *earlier, rows.transpose());
  return problem;
}

}  // namespace hailpinn
