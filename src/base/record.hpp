#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hailpinn {

enum class Channel { displacement, velocity, acceleration, force };
inline constexpr std::array<std::string_view, 4> kChannelNames = {"displacement", "velocity",
                                                                  "acceleration", "force"};

inline constexpr int kMostModes = 20, kMostFilterOrder = 8;

// A low-pass filter that a record has been through.
struct Filter {
  enum class Kind { butterworth, bessel };

  Kind kind = Kind::butterworth;
  int order = 0;           // 0 for none
  double cutoff = 0;       // in Hz, at -3 dB
  double cutoff_sd = 0;    // likewise
  bool phaseless = false;  // digital, and run forward and then backward; otherwise analogue

  bool operator==(const Filter&) const = default;
};

// The filter of a channel frequency class of SAE J211.
inline constexpr std::array kChannelClasses{60, 180, 600, 1000};
constexpr Filter channel_filter(int channel_class) {
  return {Filter::Kind::butterworth, 2, 2.0775 * channel_class, 0, true};
}

struct Signal {
  Channel channel = Channel::displacement;
  std::vector<double> values;    // SI, one per time; NaN where the sample is missing
  std::optional<double> offset;  // measured = gain x true + offset; estimated when absent
  double offset_sd = 0;
  double gain = 1, gain_sd = 0;
  bool drifts = false;        // the offset changes along a line, whose slope is estimated
  double gain_tolerance = 0;  // see Record
  bool newtons = false;       // its file says so, and it is no force per unit mass
};

// One measurement, which is all that an estimator may know of the system.
struct Record {
  std::string name;
  std::vector<double> time;     // from `origin`; strictly increasing
  std::vector<Signal> signals;  // in the order of Channel
  std::vector<double> load;     // F at each time, or empty
  std::optional<double> u0;     // the start state; estimated when absent
  std::optional<double> v0;
  bool test = false;  // only predicted and scored
  // The file's time at time 0. It is kept apart where it would cost the times their digits.
  double origin = 0;
  // The standard deviation of the time step, as a share of it, where the file rounded the step.
  double clock_doubt = 0;

  // The rig. A standard deviation of 0 says that the number is exact.
  double u0_sd = 0, v0_sd = 0;
  std::optional<double> mass;  // of the striker, where it is not the system's
  double mass_sd = 0;
  Filter filter;
  int ringing = 0;  // modes to estimate in the last signal
  // The standard deviation of the load's white noise; estimated from the load when absent.
  std::optional<double> load_noise = 0;
  // Standard deviations, as shares, that a fit leaves out and a prediction allows for.
  double v0_tolerance = 0, mass_tolerance = 0;
};

}  // namespace hailpinn
