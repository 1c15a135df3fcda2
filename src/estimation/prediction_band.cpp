#include "estimation/prediction_band.hpp"

#include "base/statistics.hpp"
#include "estimation/fit.hpp"

namespace hailpinn {
namespace {

using Eigen::ArrayXd;

// Fits all but the first `held` parameters. Gives (model - measured) / noise by sensor, and NaN
// where a sample is not used.
std::vector<ArrayXd> follow(Calibration& at, int held) {
  for (int j = 0; j < held; ++j) at.parameters[j] = {{}, at.values[j], at.values[j]};
  OutputError problem(at);
  if (problem.rows().allFinite()) minimise(problem, nullptr);
  at = problem.calibration();
  const Eigen::VectorXd rows = problem.rows();
  std::vector<ArrayXd> misfits;
  for (size_t c = 0; c < at.records[0].sensors.size(); ++c) {
    const std::vector<double> series = problem.series(rows, 0, c);
    ArrayXd& misfit = misfits.emplace_back(series.size());
    for (int i = 0; i < misfit.size(); ++i)
      misfit[i] = problem.uses(0, c, i) ? series[i] : kNotKnown;
  }
  return misfits;
}

}  // namespace

std::vector<PredictionBand> prediction_bands(Calibration at, const Eigen::MatrixXd& changes,
                                             double level) {
  const std::vector<Parameter> sought = at.parameters;
  const std::vector<ArrayXd> misfits = follow(at, changes.rows());
  if (misfits[0].isInf().any()) return {};
  std::vector<ArrayXd> variances(misfits.size(), ArrayXd::Ones(misfits[0].size()));
  const auto widen = [&](Calibration nearby) {
    for (size_t c = 0; const ArrayXd& moved : follow(nearby, changes.rows())) {
      variances[c] += (moved - misfits[c]).square();
      ++c;
    }
  };
  for (const auto& change : changes.colwise()) {
    Calibration nearby = at;
    for (int j = 0; j < change.size(); ++j)
      nearby.values[j] = sought[j].moved(at.values[j], change[j]);
    widen(std::move(nearby));
  }
  for (const SystematicError& error : at.model->systematic_errors(at)) widen(error.shifted(1));

  double judged = 0;
  for (size_t c = 0; c < misfits.size(); ++c)
    judged += static_cast<double>((!(variances[c] + misfits[c]).isNaN()).count());
  // Sidak's bound holds however the samples are correlated, and is exact for white noise.
  const double each = -std::expm1(std::log1p(-level) / judged);
  const double factor = student_quantile(kInfinity, 1 - each / 2);
  std::vector<PredictionBand> bands(misfits.size());
  for (size_t c = 0; c < misfits.size(); ++c) {
    const Sensor& sensor = at.records[0].sensors[c];
    for (int i = 0; i < misfits[c].size(); ++i) {
      const double half = factor * std::sqrt(variances[c][i]);
      bands[c].low.push_back(sensor.measured[i] + sensor.noise * (misfits[c][i] - half));
      bands[c].high.push_back(sensor.measured[i] + sensor.noise * (misfits[c][i] + half));
    }
  }
  return bands;
}

}  // namespace hailpinn
