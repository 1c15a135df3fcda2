#pragma once

// The loads that an operator learns a law on, and the scales that they take from that law.

#include <optional>

#include "base/random.hpp"
#include "operators/fourier_operator.hpp"

namespace hailpinn {

enum class LoadKind { gust, hits, harmonic };

// What a study may say of them.
struct LoadOptions {
  std::vector<LoadKind> kinds{LoadKind::gust, LoadKind::hits};
  std::optional<double> reach;  // the largest extent of the linearised oscillator's response
  std::optional<double> peak;   // or else the largest load
  std::optional<double> rate, duration;
  double farthest = INFINITY;  // that a reach of its own choosing may be
};

// The peak of a displacement, or else the amplitude of the oscillation that has its mean square
// over about two periods. A deflection that is held changes the stiffness more than one that
// passes.
double extent(const Eigen::ArrayXd& u, double samples_per_period);

class RandomLoads {
 public:
  // Throws Failure if the law is no oscillator over that reach.
  RandomLoads(const Law& law, LoadOptions options);

  // With the law's equivalent linear oscillator, the reach and the step, and no weights.
  [[nodiscard]] const FourierOperator& frame() const { return frame_; }
  [[nodiscard]] Eigen::Index count() const { return count_; }  // of samples

  // The same stream gives the same load at any whole multiple of the rate.
  [[nodiscard]] Eigen::ArrayXd draw(Random& random, int multiple = 1) const;

 private:
  void scale_to(const Law& law, double reach);
  [[nodiscard]] Eigen::ArrayXd shape(Random& random, int multiple) const;
  [[nodiscard]] double linear_extent(const Eigen::ArrayXd& load) const;

  LoadOptions options_;
  FourierOperator frame_;
  Eigen::Index count_ = 0;
  double tick_ = 0;  // the step that the law needs, whatever the rate
};

// Training on more would take hours.
inline constexpr Eigen::Index kMostLoadSamples = 20'000;
// Of the fastest free motion. Fewer do not hold its harmonics.
inline constexpr double kSamplesPerPeriod = 20;

}  // namespace hailpinn
