#include "estimation/bootstrap.hpp"

#include "base/error.hpp"
#include "base/random.hpp"
#include "estimation/covariance.hpp"
#include "estimation/fit.hpp"

namespace hailpinn {
namespace {

std::vector<double> gaussian_like(const Autoregression& misfit, size_t count, Random& random) {
  std::vector<double> white(count + misfit.memory());
  for (double& value : white) value = random.normal();
  const std::vector<double> coloured = misfit.colour(white);
  return {coloured.begin() + misfit.memory(), coloured.begin() + std::ssize(white)};
}

// For each sample, the one whose residual it takes: runs from random places on a circle of `pool`.
std::vector<int> draw_runs(const std::vector<int>& pool, size_t count, size_t length,
                           Random& random) {
  std::vector<int> sources(count);
  for (size_t i = 0, from = 0; i < count; ++i, ++from) {
    if (i % length == 0)
      from = static_cast<size_t>(random.uniform() * static_cast<double>(pool.size()));
    sources[i] = pool[from % pool.size()];
  }
  return sources;
}

// The fitted curves of one record with new noise, by sensor.
std::vector<std::vector<double>> resample(const FittedRecord& record, const OutputError& problem,
                                          const Eigen::VectorXd& rows, size_t r,
                                          Resampling resampling, Random& random) {
  const size_t count = record.time.size();
  std::vector<std::vector<double>> curves;
  std::vector<Autoregression> misfits;
  size_t run = 1;
  for (size_t c = 0; c < record.sensors.size(); ++c) {
    misfits.emplace_back(curves.emplace_back(problem.series(rows, r, c)), problem.freedom(r));
    run = std::clamp<size_t>(2 * misfits[c].memory(), run, std::max(run, count / 4));
  }
  const Random shared = random;
  for (size_t c = 0; c < record.sensors.size(); ++c) {
    std::vector<double>& curve = curves[c];
    std::vector<double> noise;
    if (resampling == Resampling::parametric) {
      noise = gaussian_like(misfits[c], count, random);
    } else {
      std::vector<int> pool;
      for (int i = 0; i < std::ssize(curve); ++i) {
        if (problem.uses(r, c, i)) pool.push_back(i);
      }
      random = shared;
      for (const int source : draw_runs(pool, count, run, random)) noise.push_back(curve[source]);
      const double centre = mean_of(curve);
      for (double& value : noise) value = centre - value;
    }
    for (int i = 0; i < std::ssize(curve); ++i) {
      const double fresh =
          record.sensors[c].measured[i] + record.sensors[c].noise * (curve[i] + noise[i]);
      curve[i] = problem.uses(r, c, i) ? fresh : kNotKnown;
    }
  }
  return curves;
}

}  // namespace

std::vector<double> replicate(const Calibration& optimum, Resampling resampling, uint64_t seed,
                              int index) try {
  OutputError problem(optimum);
  const Eigen::VectorXd rows = problem.rows();
  Random random(seed, Purpose::bootstrap, index);
  Calibration again = optimum;
  std::vector<std::vector<std::vector<double>>> curves(optimum.records.size());
  for (size_t r = 0; r < curves.size(); ++r) {
    curves[r] = resample(optimum.records[r], problem, rows, r, resampling, random);
    for (size_t c = 0; Sensor& sensor : again.records[r].sensors) sensor.measured = curves[r][c++];
    for (auto& [state, prior] : again.records[r].priors)
      prior.mean = again.records[r].states[state] + prior.sd * random.normal();
  }
  for (int j = 0; j < again.size(); ++j) {
    if (auto& prior = again.parameters[j].prior)
      prior->mean = again.values[j] + prior->sd * random.normal();
  }
  if (!fit(again, nullptr).converged) return {};

  std::vector<std::vector<double>> derived(curves.size());
  for (size_t r = 0; r < derived.size(); ++r) {
    for (const DerivedQuantity& each : again.model->derive(again.values, r, again.records[r]))
      derived[r].push_back(each.value);
  }
  // New noise leaves each systematic error as it was, so it is drawn apart.
  if (!optimum.model->systematic_errors(optimum).empty()) {
    Covariance covariance(optimum, false);
    covariance.add_systematic_errors();
    for (const Covariance::Shift& shift : covariance.shifts()) {
      const double draw = random.normal();
      again.move(draw * shift.parameters);
      for (size_t r = 0; r < derived.size(); ++r) {
        for (size_t q = 0; double& value : derived[r]) value += draw * shift.derived[r][q++];
      }
    }
  }
  for (size_t q = 0; q < derived[0].size(); ++q) {
    for (const std::vector<double>& quantities : derived) again.values.push_back(quantities[q]);
  }
  return std::move(again.values);
} catch (const Failure&) {
  return {};
}

Interval bootstrap_interval(std::span<const std::vector<double>> replicates,
                            const std::function<double(Values)>& quantity) {
  std::vector<double> values;
  for (const auto& each : replicates) {
    if (!each.empty()) values.push_back(quantity(each));
  }
  std::ranges::sort(values);
  return percentile_interval(values);
}

}  // namespace hailpinn
