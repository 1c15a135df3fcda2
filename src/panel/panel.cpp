#include "panel/panel.hpp"

#include <algorithm>
#include <cmath>

namespace hailpinn {
namespace {

bool same(const Place& a, const Place& b) {
  return std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]) < kSamePlace;
}

}  // namespace

double Layer::young_at(double rate) const {
  double kept = 1;
  for (const auto& [share, time] : prony) kept -= share / (1 + std::pow(rate * time, 2));
  return kept * young;
}

bool Panel::symmetric(int direction) const {
  const auto image = [&](Place at) {
    at[direction] = size[direction] - at[direction];
    return at;
  };
  const auto has_twin_clamp = [&](const Clamp& clamp) {
    Place low = image(clamp.low), high = image(clamp.high);
    std::swap(low[direction], high[direction]);
    return std::ranges::any_of(clamps, [&](const Clamp& other) {
      return same(other.low, low) && same(other.high, high) && other.stiffness == clamp.stiffness;
    });
  };
  const auto has_twin_mount = [&](const Place& at) {
    return std::ranges::any_of(frame.mounts,
                               [&](const Place& other) { return same(other, image(at)); });
  };
  return edge(direction, 0) == edge(direction, 1) && std::ranges::all_of(clamps, has_twin_clamp) &&
         std::ranges::all_of(frame.mounts, has_twin_mount);
}

int Panel::frame_at(const Place& at) const {
  for (int i = 0; i < 4; ++i) {
    if (edges[i] == Edge::frame && std::abs(at[i / 2] - i % 2 * size[i / 2]) < kSamePlace) return i;
  }
  return -1;
}

}  // namespace hailpinn
