#pragma once

#include "base/record.hpp"

namespace hailpinn {

// What a fit takes the rig to be, beyond what the study states.
struct Findings {
  bool gravity = false, drift = false, load_noise = false;
  Filter filter;  // its cutoff is where a fit starts
  int modes = 0;
  // Standard deviations, as shares, where the records contradict the stated numbers: of speed, mass
  // and gain as all records share them, and of each record's own speed and gain.
  double calibration = 0, speeds = 0, gains = 0;
  bool tolerances = false;  // every stated number may be off by its tolerance

  bool operator==(const Findings&) const = default;
};

// The record as if its study had stated all that.
Record amended(Record record, const Findings& findings);

}  // namespace hailpinn
