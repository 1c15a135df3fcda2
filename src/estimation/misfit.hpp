#pragma once

// Whether a fit leaves more than its records' white noise. A false optimum, a wrong law and a rig
// that was not stated all leave a residual that is correlated in time.

#include "estimation/output_error.hpp"

namespace hailpinn {

struct Misfit {
  explicit Misfit(const Calibration& at);

  bool clear = false;  // white noise passes for it about once in 200 fits
  // By record and sensor: the correlated part of the residual, over the RMS of the signal. All are
  // 0 unless it is clear.
  std::vector<std::vector<double>> shares;
  double share = 0;  // their RMS
};

}  // namespace hailpinn
