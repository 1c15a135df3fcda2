#include "records/clipping.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <vector>

namespace hailpinn::records {
namespace {

constexpr size_t kShortestRun = 3;

// Below, a signal is its depth under one of its extremes, as a share of its range.
using Depths = std::vector<double>;

// The step of the converter or encoder near the extreme, or 0 if the levels lie on no grid.
double quantum(const Depths& depths) {
  constexpr size_t kLevels = 32;
  std::set<double> levels;
  for (const double depth : depths) {
    if (levels.size() == kLevels && depth >= *levels.rbegin()) continue;
    levels.insert(depth);
    if (levels.size() > kLevels) levels.erase(std::prev(levels.end()));
  }
  std::vector<double> gaps(levels.size());
  std::adjacent_difference(levels.begin(), levels.end(), gaps.begin());
  std::erase_if(gaps, [](double gap) { return gap < 1e-9; });
  if (gaps.empty()) return 0;
  const double step = std::ranges::min(gaps);
  const bool on_grid = std::ranges::all_of(gaps, [&](double gap) {
    return gap > 8 * step || std::abs(std::remainder(gap, step)) < 0.2 * step;
  });
  return on_grid ? step : 0;
}

// Whether the signal, followed away from a flat run, falls from a corner to the depth `deep`
// within the run's own length. A rounded peak that only looks flat falls by at most 9 steps.
template <class Iterator>
bool falls_at_speed(Iterator from, Iterator end, size_t run, double deep) {
  end = from + std::min<size_t>(run, end - from);
  const Iterator reached = std::find_if(from, end, [&](double depth) { return depth >= deep; });
  if (reached == end) return false;
  // A logger that repeats each reading makes every level flat.
  const size_t held = std::find_if(from, end, [&](double depth) { return depth != *from; }) - from;
  if (2 * held > run) return false;
  // Half way, a straight line has fallen by a half, and a body that stuck by a quarter.
  const size_t half = (reached - from + 1) / 2;
  return half < 2 || from[half - 1] >= 0.36 * from[2 * half - 1];
}

std::optional<Clip> first_flat_top(const Depths& depths) {
  double deep = 0;  // few signals have a flat run, and need it
  for (auto last = depths.begin(); last != depths.end();) {
    const auto first = std::find(last, depths.end(), 0.0);
    last = std::find_if(first, depths.end(), [](double depth) { return depth != 0; });
    const size_t run = last - first;
    if (run < kShortestRun) continue;
    if (deep == 0) deep = std::max(20 * quantum(depths), 0.02);
    if (falls_at_speed(last, depths.end(), run, deep) &&
        falls_at_speed(std::make_reverse_iterator(first), depths.rend(), run, deep)) {
      return Clip{static_cast<size_t>(first - depths.begin()), run};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Clip> find_clip(std::span<const double> values) {
  std::vector<double> present;
  present.reserve(values.size());
  std::ranges::copy_if(values, std::back_inserter(present),
                       [](double x) { return !std::isnan(x); });
  if (present.size() < kShortestRun) return std::nullopt;
  const auto [low, high] = std::ranges::minmax(present);
  if (low == high || !std::isfinite(high - low)) return std::nullopt;

  std::vector<Clip> clips;
  std::vector<Clip> rests;
  Depths depths(present.size());
  for (const double level : {low, high}) {
    std::ranges::transform(present, depths.begin(),
                           [&](double x) { return std::abs(x - level) / (high - low); });
    const auto clip = first_flat_top(depths);
    if (!clip) continue;
    // A force is flat between bounces too: at zero, or at the level that it starts or ends on.
    const auto flat = [&](const auto& from) {
      return std::count(from, from + kShortestRun, level);
    };
    const bool rest =
        level == 0 || std::max(flat(present.begin()), flat(present.rbegin())) == kShortestRun;
    (rest ? rests : clips).push_back(*clip);
  }
  if (rests.size() == 2) clips = rests;  // a signal has one level of rest at most
  if (clips.empty()) return std::nullopt;
  Clip clip = std::ranges::min(clips, {}, &Clip::first);
  for (size_t i = 0; i <= clip.first; ++i) clip.first += std::isnan(values[i]) ? 1 : 0;
  return clip;
}

}  // namespace hailpinn::records
