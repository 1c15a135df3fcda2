#include "estimation/autoregression.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <unsupported/Eigen/FFT>
#include <utility>

namespace hailpinn {
namespace {

// The Levinson-Durbin recursion, one order at a time.
struct Levinson {
  std::vector<double> weights;
  double error;

  void grow(const std::vector<double>& covariance) {
    const size_t order = weights.size();
    double reflection = covariance[order + 1];
    for (size_t k = 0; k < order; ++k) reflection -= weights[k] * covariance[order - k];
    reflection /= error;
    const std::vector<double> before = weights;
    for (size_t k = 0; k < order; ++k) weights[k] -= reflection * before[order - 1 - k];
    weights.push_back(reflection);
    error *= 1 - reflection * reflection;
  }
};

}  // namespace

std::vector<double> autocorrelation(Values residual, int lags) {
  std::vector<double> sums(lags + 1);
  const auto x = Eigen::VectorXd::Map(residual.data(), std::ssize(residual));
  for (int lag = 0; lag <= lags && lag < x.size(); ++lag)
    sums[lag] = x.head(x.size() - lag).dot(x.tail(x.size() - lag));
  const double whole = std::exchange(sums[0], 1);
  for (int lag = 1; lag <= lags && whole > 0; ++lag) sums[lag] /= whole;
  return sums;
}

Spectrum spectrum(Values residual, double step) {
  // The mean periodogram of stretches that overlap by half, each under a parabolic window (Welch).
  constexpr size_t kLongest = 4096;
  const size_t size = std::min(kLongest, std::bit_floor(residual.size()));
  const size_t stretches = (2 * residual.size() - 1) / size;
  thread_local Eigen::FFT<double> fft({}, Eigen::FFT<double>::HalfSpectrum);
  Spectrum result{std::vector<double>(size / 2 + 1), std::vector<double>(size / 2 + 1)};
  std::vector<double> windowed(size);
  std::vector<std::complex<double>> transform;
  const auto count = static_cast<double>(size);
  const double scale = 2 * step / (8.0 / 15 * count * static_cast<double>(stretches));
  for (size_t s = 0; s < stretches; ++s) {
    const size_t first = s * (residual.size() - size) / std::max<size_t>(stretches - 1, 1);
    for (int i = 0; i < std::ssize(windowed); ++i) {
      const double x = (2 * i + 1) / count - 1;
      windowed[i] = (1 - x * x) * residual[first + i];
    }
    fft.fwd(transform, windowed);
    for (size_t k = 0; k <= size / 2; ++k) result.density[k] += scale * std::norm(transform[k]);
  }
  for (size_t k = 0; k <= size / 2; ++k)
    result.frequency[k] = static_cast<double>(k) / (count * step);
  return result;
}

Autoregression::Autoregression(Values residual, double freedom) {
  constexpr int kHighestOrder = 24;
  const int samples = static_cast<int>(residual.size()),
            highest = std::min(kHighestOrder, samples / 25 + 1);
  std::vector<double> covariance = autocorrelation(residual, highest);
  Levinson model{{}, 1};
  double best = 0;
  for (int order = 1; order <= highest && model.error > 1e-12; ++order) {
    model.grow(covariance);
    const double score = samples * std::log(model.error) + order * std::log(samples);
    if (!(score < best)) continue;
    best = score;
    weights_ = model.weights;
    innovation_ = unpredicted_ = model.error;
  }
  if (white()) return;

  // The fit has absorbed the slowest part of the noise, which lowers the covariance at every lag.
  const double absorbed = std::min(1.0, (freedom + 1) * std::max(inflation() - 1, 0.0) / samples);
  for (double& value : covariance) value += absorbed;
  model = {{}, covariance[0]};
  while (model.weights.size() < weights_.size()) model.grow(covariance);
  weights_ = model.weights;
  innovation_ = model.error;

  memory_ = 2 * samples;
  const std::vector<double> ringing = colour(std::array{1.0});
  const double floor = 0.02 * ringing[0];
  while (memory_ > 1 && std::abs(ringing[memory_]) < floor) --memory_;
}

double Autoregression::inflation() const {
  return innovation_ / std::pow(1 - std::accumulate(weights_.begin(), weights_.end(), 0.0), 2);
}

std::vector<double> Autoregression::colour(Values white) const {
  std::vector<double> result(white.size() + memory_);
  const double gain = std::sqrt(innovation_);
  for (size_t i = 0; i < result.size(); ++i) {
    double sum = i < white.size() ? gain * white[i] : 0;
    for (size_t k = std::min(i, weights_.size()); k > 0; --k)
      sum += weights_[k - 1] * result[i - k];
    result[i] = std::abs(sum) < 1e-200 ? 0 : sum;  // subnormal numbers are slow
  }
  return result;
}

}  // namespace hailpinn
