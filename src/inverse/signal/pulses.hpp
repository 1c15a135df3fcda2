#pragma once

// From a record as it was saved to the part that a law has to explain.

#include <memory>

#include "base/record.hpp"

namespace hailpinn {

// A contact after the first. Its samples begin in the flight before it.
struct Bounce {
  int first;    // sample
  double peak;  // time
};

struct Isolated {
  // Each signal is divided by its gain, which is negative where it was recorded against our sign.
  Record record;
  std::vector<Bounce> bounces;
  std::vector<Channel> reversed;  // those whose sign was found to be other than stated
  size_t dropped = 0;             // samples
};

// For an impact: finds each signal's polarity and the pulse, or under gravity every pulse, and
// drops the quiet stretches that are long beside them. Otherwise: finds the channels that oppose
// the first. Null if the record would stay as it is.
std::shared_ptr<const Isolated> isolate(const Record& record, bool impact, double gravity);

}  // namespace hailpinn
