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

struct Signal {
  Channel channel = Channel::displacement;
  std::vector<double> values;    // SI, one per time; NaN where the sample is missing
  std::optional<double> offset;  // measured = true + offset; estimated when absent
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
};

}  // namespace hailpinn
