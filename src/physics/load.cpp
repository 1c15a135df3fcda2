#include "physics/load.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace hailpinn {

double Load::at(double t) const {
  using std::numbers::pi;
  if (shape == Shape::table) return amplitude * (*table)(t);
  if (shape == Shape::harmonic) return amplitude * std::sin(2 * pi * frequency * t + phase);
  return t > start && t < start + duration ? amplitude * std::sin(pi * (t - start) / duration) : 0;
}

double Load::peak() const {
  if (shape == Shape::none) return 0;
  if (shape != Shape::table) return std::abs(amplitude);
  const auto [low, high] = std::ranges::minmax(table->values());
  return std::abs(amplitude) * std::max(-low, high);
}

std::array<double, 2> Load::support() const {
  if (shape == Shape::half_sine) return {start, start + duration};
  if (shape != Shape::table || peak() == 0) return {-HUGE_VAL, HUGE_VAL};
  const auto &times = table->times(), &values = table->values();
  size_t first = 0, last = times.size() - 1;
  while (values[first] == 0 && values[first + 1] == 0) ++first;
  while (values[last] == 0 && values[last - 1] == 0) --last;
  return {times[first], times[last]};
}

double Load::next_stop(double t, int samples) const {
  if (shape == Shape::harmonic) return t + 0.5 / frequency;
  if (shape == Shape::half_sine && t < start + duration) {
    return t < start ? start : start + duration;
  }
  if (shape == Shape::table && t < table->times().back()) {
    const auto& times = table->times();
    const size_t next = std::ranges::upper_bound(times, t) - times.begin();
    if (next == 0) return times[0];
    const auto corner = std::ranges::lower_bound(table->corners(), next);
    return times[std::min(next + samples - 1,
                          corner == table->corners().end() ? times.size() - 1 : *corner)];
  }
  return std::numeric_limits<double>::infinity();
}

}  // namespace hailpinn
