#include "inverse/discovery/description_length.hpp"

#include <numbers>

#include "estimation/covariance.hpp"

namespace hailpinn {
namespace {

// Records count as if they had white noise of this share added. Otherwise a term could earn its
// place in a clean one by explaining the error of an integrator.
constexpr double kFloor = 1e-4;

// A residual that is correlated in time is mostly a flaw of every law on offer, which more samples
// do not average out. It counts as this many at most, or a long record would buy every term.
constexpr double kFlawedSamples = 300;
// With fewer, no term could ever pay for itself.
constexpr double kFewestSamples = 15;

}  // namespace

DescriptionLength::DescriptionLength(const Setup& setup, bool correlated)
    : correlated_(correlated) {
  for (const Track& track : setup.tracks) {
    auto& floors = floors_.emplace_back();
    for (size_t c = 0; const Trace& trace : track.traces) {
      floors[c++] = kFloor * rms_about(trace.values, mean_of(trace.values));
      samples_ += count_present(trace.values);
    }
  }
}

Estimate DescriptionLength::blurred(Estimate estimate) const {
  for (size_t r = 0; r < floors_.size(); ++r) {
    auto& noises = estimate.motions[r].noises;
    std::ranges::transform(noises, floors_[r], noises.begin(),
                           [](double noise, double floor) { return std::hypot(noise, floor); });
  }
  return estimate;
}

double DescriptionLength::weigh(const Setup& setup, const Estimate& estimate) {
  double deviance = 0, own = 0;  // the share of the variance that is not the floor's
  for (size_t r = 0; r < floors_.size(); ++r) {
    for (size_t c = 0; c < setup.tracks[r].traces.size(); ++c) {
      const double count = count_present(setup.tracks[r].traces[c].values);
      const double noise = estimate.motions[r].noises[c], level = std::hypot(noise, floors_[r][c]);
      deviance += 2 * count * std::log(level);
      own += count / samples_ * std::pow(noise / level, 2);
    }
  }
  // A fit that is hardly closer has the same residual.
  if (!correlated_ || !(deviance < closest_ - 10 * inflation_)) return deviance;
  const Covariance covariance(by_shooting(setup, estimate), true);
  double logs = 0;
  for (int j = 0; j < setup.terms(); ++j) logs += std::log(std::max(covariance.inflation(j), 1.0));
  const double correlation = std::exp(logs / std::max(setup.terms(), 1));
  const double flaw = std::pow(1 - 1 / correlation, 2) * samples_ / kFlawedSamples;
  inflation_ = std::clamp(std::lerp(1.0, correlation + flaw, own), 1.0,
                          std::max(samples_ / kFewestSamples, 1.0));
  closest_ = deviance;
  return deviance;
}

double DescriptionLength::residual_bits(double deviance) const {
  return deviance / inflation_ / (2 * std::numbers::ln2);
}

double DescriptionLength::number_bits() const { return std::log2(samples_ / inflation_) / 2; }

double DescriptionLength::deviance_change(double rise) const {
  return samples_ * std::log(std::max(1 + rise / samples_, 1e-6));
}

}  // namespace hailpinn
