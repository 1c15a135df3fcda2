#pragma once

// How a residual is correlated in time. Its samples are taken as evenly spaced, with 0 where one is
// missing.

#include <vector>

#include "estimation/series.hpp"

namespace hailpinn {

// Lags 0 to `lags`.
std::vector<double> autocorrelation(Values residual, int lags);

struct Spectrum {
  std::vector<double> frequency, density;  // one-sided: the density integrates to the variance
};
Spectrum spectrum(Values residual, double step);

// An autoregressive model of a residual, whose order the Bayesian information criterion chooses.
class Autoregression {
 public:
  // `freedom` is the number of unknowns that were fitted to the samples.
  Autoregression(Values residual, double freedom);

  [[nodiscard]] bool white() const { return weights_.empty(); }
  // The share of the residual's variance that its past does not predict.
  [[nodiscard]] double unpredicted() const { return unpredicted_; }
  // The samples over which the residual forgets its past.
  [[nodiscard]] int memory() const { return memory_; }
  // How many times less a slow feature of the signal is fixed than by white noise of this size.
  [[nodiscard]] double inflation() const;

  // Filters white noise of unit variance into noise like the residual, for a residual of unit
  // variance. The result goes on for memory() samples more, while the filter rings down.
  [[nodiscard]] std::vector<double> colour(Values white) const;

 private:
  std::vector<double> weights_;
  double innovation_ = 1, unpredicted_ = 1;
  int memory_ = 0;
};

}  // namespace hailpinn
