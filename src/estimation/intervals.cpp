#include "estimation/intervals.hpp"

#include "base/format.hpp"
#include "base/statistics.hpp"
#include "estimation/covariance.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

std::string why_undetermined(const Covariance& covariance, int j, const Interval& found) {
  const auto& parameters = covariance.optimum().parameters;
  if (found.estimate == parameters[j].lower || found.estimate == parameters[j].upper)
    return "it rests on its bound";
  const Eigen::MatrixXd& all = covariance.of_parameters();
  const VectorXd correlation = all.col(j).cwiseQuotient(all.diagonal().cwiseSqrt()) / found.sd;
  int partner = -1;
  for (int i = 0; i < correlation.size(); ++i) {
    if (i != j && std::abs(correlation[i]) > (partner < 0 ? 0.9 : std::abs(correlation[partner])))
      partner = i;
  }
  if (partner < 0) return "the records show too little of it for their noise";
  return formatted(
      "it trades off against {} (correlation {:.4f}): add records of other amplitudes, or fix one "
      "of the two",
      parameters[partner].name, correlation[partner]);
}

}  // namespace

double half_width_factor(double degrees_of_freedom) {
  return student_quantile(degrees_of_freedom, 0.975);
}

Interval percentile_interval(Values sorted) {
  if (sorted.size() < 2) return {};
  const auto count = static_cast<double>(sorted.size());
  const double rms = std::isinf(sorted.back()) ? kInfinity : rms_about(sorted, mean_of(sorted));
  return {quantile(sorted, 0.5), rms * std::sqrt(count / (count - 1)), quantile(sorted, 0.025),
          quantile(sorted, 0.975)};
}

ParameterResult assess_parameter(const Covariance& covariance, int j, double value) {
  const Calibration& optimum = covariance.optimum();
  const double factor = half_width_factor(covariance.degrees_of_freedom());
  const double sd =
      std::hypot(std::sqrt(covariance.of_parameters()(j, j)), value - optimum.values[j]);
  const Parameter& parameter = optimum.parameters[j];
  ParameterResult result{
      {value, sd, std::max(parameter.moved(value, -factor * sd), parameter.lower),
       std::min(parameter.moved(value, factor * sd), parameter.upper)},
      factor * sd < std::abs(value) / 2};
  if (!result.determined) result.reason = why_undetermined(covariance, j, result);
  return result;
}

std::vector<double> thinned(Values values) {
  constexpr size_t kMostPlotted = 20'000;
  std::vector<double> kept;
  const size_t stride = 1 + (values.size() - 1) / kMostPlotted;
  kept.reserve(values.size() / stride + 1);
  for (size_t i = 0; i < values.size(); i += stride) kept.push_back(values[i]);
  return kept;
}

SensorResult compare_sensor(const OutputError& problem, const VectorXd& rows,
                            const FittedRecord& record, size_t r, size_t c, int first_scored) {
  constexpr int kMostLags = 200;
  const Sensor& sensor = record.sensors[c];
  std::vector<double> residual = problem.series(rows, r, c), fitted(residual.size(), kNotKnown);
  int scored = 0;
  for (int i = 0; i < std::ssize(residual); ++i) {
    if (!problem.uses(r, c, i)) continue;
    residual[i] *= sensor.noise;
    fitted[i] = sensor.measured[i] + residual[i];
    scored += i >= first_scored;
  }
  const Values counted = Values(residual).subspan(first_scored);
  const double rmse =
      rms_about(counted, 0) * std::sqrt(static_cast<double>(counted.size()) / scored);
  SensorResult result{{sensor.offset}, rmse, kNotKnown, thinned(sensor.measured), thinned(fitted)};
  if (!std::isfinite(rmse) || counted.size() < 8) return result;
  result.autocorrelation =
      autocorrelation(counted, std::min<int>(kMostLags, std::ssize(counted) / 8));
  result.spectrum = spectrum(counted, record.step);
  return result;
}

SensorResult assess_sensor(Covariance& covariance, const VectorXd& rows, size_t r, size_t c) {
  const OutputError& problem = covariance.problem();
  const FittedRecord& record = covariance.optimum().records[r];
  const Sensor& sensor = record.sensors[c];
  SensorResult result = compare_sensor(problem, rows, record, r, c, 0);
  result.offset =
      around(sensor.offset, sensor.offset_free ? covariance.sd(problem.offset_index(r, c)) : 0,
             half_width_factor(covariance.degrees_of_freedom()));
  // The noise is what the optimum leaves unpredicted. Another estimate has more misfit besides.
  const auto size = [&](const VectorXd& of) { return rms_about(problem.series(of, r, c), 0); };
  const double white = std::min(1.0, covariance.misfit(r, c).unpredicted() *
                                         std::pow(size(covariance.rows()) / size(rows), 2));
  result.unexplained =
      result.rmse * std::sqrt(1 - white) / rms_about(sensor.measured, sensor.offset);
  return result;
}

std::vector<Interval> assess_derived(Covariance& covariance, Values parameters, size_t r) {
  const Calibration& optimum = covariance.optimum();
  const double factor = half_width_factor(covariance.degrees_of_freedom());
  std::vector<Interval> intervals;
  for (const DerivedQuantity& each : optimum.model->derive(parameters, r, optimum.records[r]))
    intervals.push_back(around(each.value, covariance.sd(each, intervals.size(), r), factor));
  return intervals;
}

}  // namespace hailpinn
