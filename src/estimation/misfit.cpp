#include "estimation/misfit.hpp"

#include <numeric>

#include "estimation/autoregression.hpp"

namespace hailpinn {

namespace {

// The share of a residual's variance that its quietest stretch lacks, if that is nearly all of it.
// What rings at a few samples a cycle can pass for white noise, but not for steady noise.
double unsteady_share(Values residual) {
  constexpr size_t kStretches = 6, kFewest = 16;
  const size_t length = std::max(residual.size() / kStretches, kFewest);
  const double whole = rms_about(residual, 0);
  double least = whole;
  for (size_t first = 0; first + length <= residual.size(); first += length) {
    const Values part = residual.subspan(first, length);
    if (2 * std::ranges::count(part, 0.0) < std::ssize(part))
      least = std::min(least, rms_about(part, mean_of(part)));
  }
  return 5 * least < whole ? 1 - std::pow(least / whole, 2) : 0;
}

}  // namespace

Misfit::Misfit(const Calibration& at) {
  constexpr int kNear = 4, kFar = 24;  // lags
  constexpr double kLeast = 1e-6;      // of a signal: that much is the integrator's
  constexpr double kChiSquared = 52;   // passed once in 1,300 times, with kFar degrees of freedom
  OutputError problem(at);
  const Eigen::VectorXd rows = problem.rows();
  std::array<double, kFar> pooled{};
  double samples = 0, sensors = 0;
  for (size_t r = 0; const FittedRecord& record : at.records) {
    std::vector<double>& own = shares.emplace_back(record.sensors.size());
    for (size_t c = 0; c < own.size(); ++c, ++sensors) {
      const Sensor& sensor = record.sensors[c];
      if (sensor.noise < kLeast * sensor.size) continue;
      const std::vector<double> residual = problem.series(rows, r, c),
                                lags = autocorrelation(residual, kFar);
      for (int k = 0; k < kFar; ++k) pooled[k] += problem.used(r, c) * lags[k + 1];
      samples += problem.used(r, c);
      const double unsteady = unsteady_share(residual);
      const double correlated =
          std::max({1 - Autoregression(residual, problem.freedom(r)).unpredicted(),
                    std::reduce(&lags[1], &lags[1] + kNear) / kNear, unsteady});
      clear |= unsteady > 0;
      own[c] = std::sqrt(correlated) * sensor.noise / sensor.size;
      share += own[c] * own[c];
    }
    ++r;
  }
  // Sums over the lags see a slow misfit best, and Box and Pierce's squares one that oscillates.
  const auto slow = [&](int lags) {
    return std::reduce(pooled.begin(), pooled.begin() + lags) > 3 * std::sqrt(lags * samples);
  };
  clear = clear || slow(kNear) || slow(kFar) ||
          std::transform_reduce(pooled.begin(), pooled.end(), pooled.begin(), 0.0) >
              kChiSquared * samples;
  share = clear ? std::sqrt(share / sensors) : 0;
  for (std::vector<double>& own : shares) {
    if (!clear) std::ranges::fill(own, 0);
  }
}

}  // namespace hailpinn
