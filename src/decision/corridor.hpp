#pragma once

// The process corridor: a band that holds every sample of a healthy record at once.

#include "decision/comparison.hpp"

namespace hailpinn {

// A record counts as having at least this share of noise.
inline constexpr double kLeastNoiseShare = 1e-5;

struct Corridor {
  struct Band {
    Channel channel;
    std::vector<double> measured, low, high;  // NaN where a sample is not judged
  };
  std::vector<double> time;
  std::vector<Band> bands;
  double first_exit = kNotKnown;     // the time of the first sample outside
  double share_outside = kNotKnown;  // NaN if the baseline cannot follow the record
};

// One for each record of the diagnosis. It lies about the baseline's motion from the start that
// suits the record best, and allows for the record's noise and clock, and for the baseline's
// uncertainty.
std::vector<Corridor> draw_corridors(const MeasuredLaw& baseline, const Diagnosis& diagnosis,
                                     const Criteria& criteria);

}  // namespace hailpinn
