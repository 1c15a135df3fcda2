#pragma once

// Where a fit keeps what a typed law and a rig add to u and u'. An index of -1 stands for none.

#include "estimation/forward_model.hpp"
#include "inverse/rig/filters.hpp"

namespace hailpinn {

struct Setup;
struct Track;

// A parameter of the rig. Records that state the same of it share it.
struct RigUnknown : Parameter {
  double start = 0;
  std::string units;
};

// The three parameters of a ringing mode, in their order. A frequency of 0 is a mode not yet found.
enum ModePart { kFrequency, kDampingRatio, kResidue, kModeParts };

// What one sensor makes of the true signal.
struct SensorLayout {
  int filter = -1;  // the first state of its analogue filter
  int gain = -1;    // in Setup::rig, as a factor on the stated one
  // Constant states: its own error of gain, its drift over the record as a share of its size, and
  // the error of its stated offset.
  int own_gain = -1, drift = -1, offset = -1;
};

// A record's states are u, u', those of the typed law, the deepest u, the filters', two for each
// ringing mode, and then those that are constant.
struct RigLayout {
  static constexpr int kMostMoving = 88;

  int size = 2;
  int deepest = -1, first_filter = 2, first_ringing = 2, first_constant = 2;
  int own_mass = -1;    // its error, as a share
  int load_error = -1;  // two: its mean and slope between two knots, in standard deviations
  double load_noise = 0;

  int mass = -1, gravity = -1, cutoff = -1, first_mode = -1;  // in Setup::rig
  int speed = -1;  // likewise: a factor on the start speed, which all stated ones share
  int modes = 0;   // of the last sensor
  std::vector<Section> sections;
  std::vector<SensorLayout> sensors;

  // How many modes have been found, by the values of the rig's parameters.
  [[nodiscard]] int modes_found(Values rig) const {
    int found = 0;
    while (found < modes && rig[first_mode + kModeParts * found + kFrequency] > 0) ++found;
    return found;
  }
};

// Whether a fit moves one of a knot's further states. A motion starts with those of its law and its
// sensors at 0, and each bounce with those of its sensors.
bool is_free(const Track& track, size_t knot, int state);

// Adds the parameters that are not yet in `shared` or, without `adds`, goes without them.
RigLayout lay_out(const Setup& setup, const Track& track, std::vector<RigUnknown>& shared,
                  bool adds = true);

}  // namespace hailpinn
