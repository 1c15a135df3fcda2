#include "inverse/signal/load_spline.hpp"

#include <algorithm>
#include <cmath>

namespace hailpinn {
namespace {

// NaN where the steps are not even.
std::vector<double> second_differences(Values time, Values x) {
  std::vector<double> found(x.size(), NAN);
  for (size_t i = 1; i + 1 < x.size(); ++i) {
    if (std::abs((time[i + 1] - time[i]) / (time[i] - time[i - 1]) - 1) < 0.02)
      found[i] = x[i - 1] - 2 * x[i] + x[i + 1];
  }
  return found;
}

// A spline through a sine of six samples a cycle is 0.2 % too weak. The series of its inverse in
// differences makes up for that.
std::vector<double> sharpened(Values time, Values load) {
  std::vector<double> sum(load.begin(), load.end()), differences = second_differences(time, load);
  for (const double weight : {1.0 / 720, -17.0 / 30240, 23.0 / 151200}) {
    differences = second_differences(time, differences);
    for (size_t i = 0; i < sum.size(); ++i)
      sum[i] += std::isnan(differences[i]) ? 0 : weight * differences[i];
  }
  return sum;
}

}  // namespace

std::shared_ptr<const Spline> load_spline(Values time, const Record& record) {
  if (record.load.empty()) return nullptr;
  // An accelerometer feels the samples themselves.
  const bool felt = std::ranges::contains(record.signals, Channel::acceleration, &Signal::channel);
  const std::vector<double> load = felt ? record.load : sharpened(time, record.load);
  std::vector<double> times, values;
  for (size_t i = 0; i < time.size(); ++i) {
    if (std::isnan(load[i])) continue;
    times.push_back(time[i]);
    values.push_back(load[i]);
  }
  return std::make_shared<const Spline>(std::move(times), std::move(values));
}

}  // namespace hailpinn
