#include "inverse/signal/pulses.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimation/series.hpp"

namespace hailpinn {
namespace {

using Series = std::vector<double>;

// Medians of three, so that a spike passes for nothing. A missing sample repeats the last.
Series cleaned(const Signal& signal) {
  const auto present = std::ranges::find_if(signal.values, [](double x) { return !std::isnan(x); });
  double older = present == signal.values.end() ? 0 : *present, old = older;
  const double factor = (signal.channel == Channel::acceleration ? -1 : 1) / signal.gain;
  Series x(signal.values.size());
  for (size_t i = 0; i < x.size(); ++i) {
    const double given = signal.values[std::min(i + 1, x.size() - 1)];
    const double next = std::isnan(given) ? old : given;
    x[i] = factor * std::clamp(next, std::min(old, older), std::max(old, older));
    older = std::exchange(old, next);
  }
  return x;
}

std::array<double, 2> end_levels(Values x) {
  const size_t few = std::min<size_t>(1 + x.size() / 100, 20);
  return {mean_of(x.first(few)), mean_of(x.last(few))};
}

// A pulse of force has died away at one end at least.
double baseline(Values x) {
  const auto [first, last] = end_levels(x);
  return std::abs(first) < std::abs(last) ? first : last;
}

bool is_reversed(Channel channel, Values x, double noise, double gravity) {
  const auto [low, high] = std::ranges::minmax_element(x);
  if (*high - *low < 8 * noise) return false;
  // A speed falls over the contact, though that of a target first rises from rest.
  if (channel == Channel::velocity)
    return low < high && (gravity > 0 || 2 * x.back() > *high + *low);
  if (channel > Channel::velocity) {
    // Ringing may swing further than the pulse, but adds nothing to its impulse.
    const double level = baseline(x), up = *high - level, down = level - *low;
    return std::min(up, down) > 0.6 * std::max(up, down) ? mean_of(x) < level : up < down;
  }
  // The striker moves inward first, and turns at the top.
  const auto [first, last] = end_levels(x);
  // A flight can be a hundred times as high as the contact is deep.
  const double clear = std::max(7 * noise, (gravity > 0 ? 1e-3 : 0.05) * (*high - *low));
  const auto away =
      std::ranges::find_if(x, [&](double each) { return std::abs(each - x[0]) > clear; });
  return away != x.end() && *away < x[0] &&
         std::min(first, last) - *low > *high - std::max(first, last);
}

// Whether a channel runs against the first of its record. Over a motion, u' goes with the change of
// u, and u'' with that of u' and against u.
bool opposes(const Signal& lead, const Signal& other) {
  const auto order = [](const Signal& each) { return std::min(static_cast<int>(each.channel), 2); };
  const Series x = cleaned(lead), y = cleaned(other);  // an acceleration with the sign of a force
  const int apart = order(other) - order(lead);
  Series expected(x.size());
  for (size_t i = 1; i + 1 < x.size(); ++i) expected[i] = apart == 1 ? x[i + 1] - x[i - 1] : x[i];
  const double centre = mean_of(expected), other_centre = mean_of(y);
  double sum = 0;
  for (size_t i = 1; i + 1 < x.size(); ++i) sum += (expected[i] - centre) * (y[i] - other_centre);
  if (apart == 1 && order(other) == 2) sum = -sum;
  const double chance =
      rms_about(expected, centre) * rms_about(y, other_centre) * std::sqrt(x.size());
  return sum < -8 * chance;
}

struct Pulse {
  int begin, peak, end;

  // The one that holds this sample. `x` is 0 at rest.
  Pulse(Values x, int inside, double noise) : begin(inside), peak(inside), end(inside) {
    const auto foot = [&] { return std::max(0.05 * x[peak], 2 * noise); };
    for (; end + 1 < std::ssize(x) && x[end] > foot(); ++end) peak = x[end] > x[peak] ? end : peak;
    while (begin > 0 && x[begin] > foot()) --begin;
  }
  [[nodiscard]] int length() const { return end - begin; }
  // Enough to show the offset and the noise before it, and how the rig rings after it.
  [[nodiscard]] std::array<int, 2> window() const {
    return {std::min(peak - 50, begin - length()), std::max(peak + 100, end + 3 * length())};
  }
};

// The samples to keep, in order, and the peak of each stretch.
struct Stretch {
  int first, peak, end;
};

std::vector<Stretch> around_pulses(Values x, double noise, bool bounces) {
  const int count = static_cast<int>(x.size());
  const auto [bottom, top] = std::ranges::minmax(x);
  if (!(top > std::max(8 * noise, -bottom / 2))) return {{0, 0, count}};
  const auto above = [&](int from, double level) {
    return static_cast<int>(
        std::find_if(x.begin() + from, x.end(), [&](double each) { return each > level; }) -
        x.begin());
  };
  std::vector<Pulse> pulses{{x, above(0, top / 2), noise}};
  // Ringing leaves no quiet gap as long as two pulses.
  const double clear = std::max(0.1 * top, 6 * noise);
  for (int last = pulses[0].end; bounces;) {
    const int next = above(last + 1, clear);
    if (next == count) break;
    const Pulse pulse(x, next, noise);
    const int length = pulses.back().length();
    if (pulse.begin - last > 2 * length && 5 * pulse.length() > length) pulses.push_back(pulse);
    last = pulse.end;
  }
  std::vector<Stretch> stretches;
  for (size_t k = 0; k < pulses.size(); ++k) {
    const int from = k == 0 ? 0 : pulses[k].begin - (pulses[k].begin - pulses[k - 1].end) / 3;
    if (k > 0) stretches.back().end = std::min(stretches.back().end, from);
    // A record that is not much longer stays whole.
    const auto [first, end] = pulses[k].window();
    const int spare = (end - first) / 2;
    stretches.push_back(
        {first - from > spare ? first : from, pulses[k].peak, count - end > spare ? end : count});
  }
  return stretches;
}

// A displacement under gravity is cut at the top of each flight.
std::vector<Stretch> between_flights(Values time, Values u, double noise, double gravity) {
  const int count = static_cast<int>(u.size());
  const auto [low, high] = std::ranges::minmax(u);
  const double clear = std::max(10 * noise, 0.02 * (high - low));
  // The next top, or with a negative sign the next bottom, and whether u has clearly left it again.
  const auto turn = [&](int from, double sign) {
    int best = from;
    for (int i = from; i < count; ++i) {
      if (sign * u[i] > sign * u[best]) best = i;
      if (sign * (u[best] - u[i]) > clear) return std::pair(best, true);
    }
    return std::pair(best, false);
  };
  std::vector<Stretch> stretches{{0, turn(turn(0, -1).first, 1).first, count}};
  while (true) {
    const auto [apex, falls] = turn(stretches.back().peak, -1);
    if (!falls) break;
    const auto [peak, rises] = turn(apex, 1);
    // A swing within one contact is far lower than a flight of that length.
    const double half = time[apex] - time[stretches.back().peak];
    if (u[peak] - u[apex] < 0.35 * gravity * half * half) break;
    stretches.back().end = apex;
    if (!rises) break;
    stretches.push_back({apex, peak, count});
  }
  return stretches;
}

std::vector<Stretch> find_stretches(const Record& record, Channel channel, Series x, double noise,
                                    double gravity) {
  if (channel == Channel::velocity && gravity > 0) {
    double u = 0;
    for (size_t i = 0; i < x.size(); ++i)
      x[i] = u += i == 0 ? 0 : x[i] * (record.time[i] - record.time[i - 1]);
    noise *= usual_step(record.time) * std::sqrt(x.size());
  }
  if (channel <= Channel::velocity && gravity > 0)
    return between_flights(record.time, x, noise, gravity);
  const double rest = channel > Channel::velocity ? baseline(x) : end_levels(x)[0];
  for (double& each : x) each -= rest;
  return around_pulses(x, noise, gravity > 0);
}

}  // namespace

std::shared_ptr<const Isolated> isolate(const Record& record, bool impact, double gravity) {
  const int count = static_cast<int>(record.time.size());
  std::vector<Stretch> stretches{{0, 0, count}};
  std::vector<Channel> reversed;
  // A pulse of force shows the contacts best, and a velocity least.
  const Signal& clearest =
      record.signals.back().channel > Channel::velocity ? record.signals.back() : record.signals[0];
  for (const Signal& signal : impact ? std::span(record.signals) : std::span<const Signal>()) {
    Series x = cleaned(signal);
    const double noise = white_noise(signal.values) / std::abs(signal.gain);
    if (is_reversed(signal.channel, x, noise, gravity)) {
      reversed.push_back(signal.channel);
      for (double& each : x) each = -each;
    }
    if (&signal == &clearest)
      stretches = find_stretches(record, signal.channel, std::move(x), noise, gravity);
  }
  // Under a load, the contact force need not follow the motion.
  for (const Signal& signal :
       std::span(record.signals).subspan(impact ? record.signals.size() : 1)) {
    if ((signal.channel != Channel::force || record.load.empty()) &&
        opposes(record.signals[0], signal))
      reversed.push_back(signal.channel);
  }
  const auto scaled = [](const Signal& each) { return each.gain != 1; };
  if (reversed.empty() && stretches[0].end - stretches[0].first == count &&
      std::ranges::none_of(record.signals, scaled))
    return nullptr;

  Isolated result{record, {}, std::move(reversed)};
  const auto cut = [&](Series& values) {
    Series kept;
    for (const auto& [first, peak, end] : stretches)
      kept.insert(kept.end(), values.begin() + first, values.begin() + end);
    values = std::move(kept);
  };
  cut(result.record.time);
  result.dropped = count - result.record.time.size();
  for (Signal& signal : result.record.signals) {
    if (std::ranges::count(result.reversed, signal.channel) > 0) signal.gain *= -1;
    cut(signal.values);
    for (double& value : signal.values) value /= signal.gain;
    if (signal.offset) *signal.offset /= signal.gain;
  }
  for (int kept = 0; const auto& [first, peak, end] : stretches) {
    if (kept > 0) result.bounces.push_back({kept, record.time[peak]});
    kept += end - first;
  }
  return std::make_shared<Isolated>(std::move(result));
}

}  // namespace hailpinn
