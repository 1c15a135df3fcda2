#include "panel/map.hpp"

#include <algorithm>
#include <cmath>

namespace hailpinn {

std::array<std::vector<double>, 2> map_lines(const Panel& panel) {
  constexpr double kNearest = 0.015, kGrowth = 2.3;
  std::array<std::vector<double>, 2> lines;
  for (const int d : {0, 1}) {
    const double side = panel.size[d], nearest = std::min(kNearest, side / 20);
    std::vector<double>& own = lines[d] = {side / 2};
    const bool symmetric = panel.symmetric(d);
    const auto add = [&](double x, double room) {
      x = std::clamp(x, nearest, side - nearest);
      if (std::ranges::any_of(own, [&](double other) { return std::abs(other - x) < room; }))
        return;
      own.push_back(x);
      if (symmetric) own.push_back(side - x);
    };
    const auto from_both_edges = [&](double distance, double room) {
      add(distance, room);
      add(side - distance, room);
    };
    std::vector<double> supports;
    supports.reserve(panel.clamps.size() + panel.frame.mounts.size());
    for (const Clamp& clamp : panel.clamps) supports.push_back((clamp.low[d] + clamp.high[d]) / 2);
    for (const Place& mount : panel.frame.mounts) supports.push_back(mount[d]);
    from_both_edges(nearest, nearest);
    for (const double x : supports) add(x, nearest);
    for (int k = 1; nearest * std::pow(kGrowth, k) < side / 2; ++k)
      from_both_edges(nearest * std::pow(kGrowth, k), nearest * std::pow(kGrowth, k) / 3);
    for (const double x : supports) {
      for (const double beside : {-0.07, 0.07}) add(x + beside, 0.04);
    }
    for (const double share : {0.2, 0.35}) from_both_edges(share * side, 0.1 * side);
    std::ranges::sort(own);
  }
  return lines;
}

}  // namespace hailpinn
