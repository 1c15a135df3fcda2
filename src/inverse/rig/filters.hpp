#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <utility>

#include "base/record.hpp"

namespace hailpinn {

// One factor of a low-pass filter: w^2 / (s^2 + 2 zeta w s + w^2), or w / (s + w).
struct Section {
  double frequency;  // w, as a share of the cutoff
  double damping;    // zeta
  int order;

  [[nodiscard]] double delay() const { return (order == 1 ? 1 : 2 * damping) / frequency; }
};

std::vector<Section> sections_of(const Filter& filter);

// Runs the digital twin of a filter, by the bilinear transform, forward and then backward. As in
// SAE J211, each end is first continued by its reflection through the last sample.
template <class T>
void filter_both_ways(const Filter& filter, std::span<const Section> sections, double step,
                      std::vector<T>& x) {
  const auto count = std::ssize(x);
  const auto pad = std::min(count - 1, std::lround(filter.order / (filter.cutoff * step)));
  std::vector<T> all(count + 2 * pad);
  std::ranges::copy(x, all.begin() + pad);
  for (auto i = pad; i > 0; --i) {
    all[pad - i] = 2.0 * x[0] - x[i];
    all[pad + count - 1 + i] = 2.0 * x.back() - x[count - 1 - i];
  }
  for (int pass = 0; pass < 2; ++pass, std::ranges::reverse(all)) {
    for (const auto& [frequency, damping, order] : sections) {
      const double w = frequency * std::tan(std::numbers::pi * filter.cutoff * step);
      const bool pair = order == 2;
      const double a0 = pair ? 1 + 2 * damping * w + w * w : 1 + w, b = (pair ? w * w : w) / a0;
      const double a1 = (pair ? 2 * (w * w - 1) : w - 1) / a0;
      const double a2 = pair ? (1 - 2 * damping * w + w * w) / a0 : 0;
      T x1 = all[0], x2 = x1, y1 = x1, y2 = x1;
      for (T& each : all) {
        const T y = b * (pair ? each + 2.0 * x1 + x2 : each + x1) - a1 * y1 - a2 * y2;
        x2 = std::exchange(x1, each);
        y2 = std::exchange(y1, each = y);
      }
    }
  }
  std::copy_n(all.begin() + pad, count, x.begin());
}

}  // namespace hailpinn
