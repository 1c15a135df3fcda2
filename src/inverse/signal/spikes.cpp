#include "inverse/signal/spikes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace hailpinn {

std::vector<int> find_spikes(Values values, double least) {
  constexpr int kWindow = 7, kAround = 12;
  const int count = static_cast<int>(values.size());
  const double clear = std::max(5 * white_noise(values), least);
  std::vector<int> spikes;
  for (int i = 0; i < count && count >= 3 * kWindow; ++i) {
    const double x = values[i];
    if (!(std::abs(x - values[std::max(i - 1, 0)]) > clear) &&
        !(std::abs(x - values[std::min(i + 1, count - 1)]) > clear))
      continue;
    const int first = std::clamp(i - kWindow / 2, 0, count - kWindow);
    std::array<double, kWindow> near{};
    std::ranges::copy(values.subspan(first, kWindow), near.begin());
    if (count_present(near) < kWindow) continue;
    std::ranges::sort(near);
    // At an end of the record, the window does not lie about the sample.
    const double low = near[2], high = near[kWindow - 3],
                 reach = clear + (first == i - kWindow / 2 ? 2.5 : 6) * (high - low);
    if (x < high + reach && x > low - reach) continue;
    // Ringing at a few samples a cycle has many such steps in a row.
    int steps = 0;
    for (int k = std::max(i - kAround, 1); k <= std::min(i + kAround, count - 1); ++k)
      steps += std::abs(values[k] - values[k - 1]) > 0.4 * std::abs(x - near[kWindow / 2]);
    if (steps <= 4) spikes.push_back(i);
  }
  return spikes;
}

}  // namespace hailpinn
