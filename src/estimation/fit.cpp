#include "estimation/fit.hpp"

#include <utility>

#include "base/error.hpp"

namespace hailpinn {

Calibration with_residual_noise(OutputError& problem) {
  // Nothing is known better than a model is computed, and the normal equations lose the other
  // sensors of a record beside one that is too much cleaner.
  constexpr double kLeastNoise = 1e-10, kLeastNoiseRatio = 1e-4;
  const Eigen::VectorXd rows = problem.rows();
  Calibration at = problem.calibration();
  if (!rows.allFinite()) throw Failure(at.model->failure_message());
  for (size_t r = 0; r < at.records.size(); ++r) {
    std::vector<Sensor>& sensors = at.records[r].sensors;
    double least = kLeastNoise;
    for (size_t c = 0; Sensor& sensor : sensors) {
      const double samples = static_cast<double>(sensor.measured.size()), used = problem.used(r, c);
      const double spare = std::max(used - problem.freedom(r), used / 2);
      sensor.noise *= rms_about(problem.series(rows, r, c++), 0) * std::sqrt(samples / spare);
      least = std::max(least, kLeastNoiseRatio * sensor.noise / sensor.size);
    }
    for (Sensor& sensor : sensors) sensor.noise = std::max(sensor.noise, least * sensor.size);
  }
  return at;
}

Outcome minimise(OutputError& problem, History* history, const FitBudget& budget) {
  // The cost is chi-squared, and about the number of rows: a gain of 0.01 is a tenth of a standard
  // deviation, and the step that promised it is still taken.
  const double share = std::max(0.01 / problem.layout().rows(), budget.function_tolerance);
  const bool scaled = problem.damping_scale().size() > 0;
  return problem.descend({.max_steps = budget.steps,
                          .damping = scaled ? 1 : 1e-9,
                          .damping_decrease = 10,
                          .geodesic = scaled,
                          .absolute_function_tolerance = 0.01,
                          .function_tolerance = share},
                         History::Stage::output_error, history);
}

FitSummary fit(Calibration& at, History* history, const FitBudget& budget) {
  const bool scaled = std::ranges::any_of(
      at.parameters, [](const Parameter& parameter) { return parameter.scale.has_value(); });
  FitSummary summary;
  for (int round = 0; round < budget.rounds && !summary.converged; ++round) {
    OutputError problem(at);
    if (scaled) problem.damp_by_scales();
    const Outcome outcome = minimise(problem, history, budget);
    const Calibration before = std::exchange(at, with_residual_noise(problem));
    double change = 1;  // the largest factor between a level of noise and the one before
    summary.deviance = summary.prior_deviance = 0;
    for (size_t r = 0; r < at.records.size(); ++r) {
      for (size_t c = 0; const Sensor& sensor : at.records[r].sensors) {
        const double ratio = sensor.noise / before.records[r].sensors[c++].noise;
        change = std::max({change, ratio, 1 / ratio});
        summary.deviance += 2 * count_present(sensor.measured) * std::log(sensor.noise);
      }
      for (const auto& [state, prior] : at.records[r].priors)
        summary.prior_deviance +=
            std::pow((at.records[r].states[state] - prior.mean) / prior.sd, 2);
    }
    for (int j = 0; j < at.size(); ++j) {
      if (const auto& prior = at.parameters[j].prior)
        summary.prior_deviance += std::pow((at.values[j] - prior->mean) / prior->sd, 2);
    }
    summary.deviance += summary.prior_deviance;
    // Damped parameters may creep on along a valley in which the signals stay as they are.
    const bool creeping = scaled && change < 1.002;
    // Weights that are 15 % off cost about 1 % in precision.
    summary.converged = change < 1.15 && (outcome.ending != Ending::out_of_steps || creeping);
  }
  return summary;
}

}  // namespace hailpinn
