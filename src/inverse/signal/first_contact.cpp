#include "inverse/signal/first_contact.hpp"

#include "base/error.hpp"
#include "base/format.hpp"

namespace hailpinn {
namespace {

// A trace without its missing samples, signed so that the impact drives it up.
struct Curve {
  std::vector<double> t, x;
  double noise;
  int peak;

  Curve(const Track& track, const Trace& trace) : noise(trace.noise) {
    const double sign = trace.channel == Channel::acceleration ? -1 : 1;
    t.resize(track.time.size());
    x.resize(track.time.size());
    size_t kept = 0;
    for (size_t i = 0; i < track.time.size(); ++i) {
      t[kept] = track.time[i];
      x[kept] = sign * (trace.values[i] - trace.offset);
      kept += !std::isnan(trace.values[i]);
    }
    t.resize(kept);
    x.resize(kept);
    find_peak();
  }

  void find_peak() {
    double top = -kInfinity;
#pragma omp simd reduction(max : top)
    for (size_t i = 0; i < x.size(); ++i) top = x[i] > top ? x[i] : top;
    peak = std::min<int>(std::ranges::find(x, top) - x.begin(), std::ssize(x) - 1);
  }
  [[nodiscard]] double mean_before(int end) const {
    return mean_of(Values(x).first(std::max(end, 1)));
  }
  [[nodiscard]] int last_below(double level) const {
    int i = peak;
    while (i > 0 && x[i] > level) --i;
    return i;
  }

  // Replaces the values by start + factor x their integral from `from` on.
  void integrate(double from, double start, double factor) {
    double before = x[0];
    x[0] = start;
    for (size_t i = 1; i < x.size(); ++i) {
      const double area = std::max(0.0, t[i] - std::max(from, t[i - 1])) * (before + x[i]) / 2;
      before = std::exchange(x[i], x[i - 1] + factor * area);
    }
    find_peak();
  }
};

struct Line {
  double t, x, slope;

  // By least squares through samples `from` to `to`, both included.
  Line(const Curve& curve, int from, int to) {
    to = std::min<int>(std::max(to, from + 1), std::ssize(curve.t) - 1);
    from = std::min(from, to - 1);
    t = mean_of(Values(curve.t).subspan(from, to - from + 1));
    x = mean_of(Values(curve.x).subspan(from, to - from + 1));
    double spread = 0, together = 0;
    for (int i = from; i <= to; ++i) {
      spread += (curve.t[i] - t) * (curve.t[i] - t);
      together += (curve.t[i] - t) * (curve.x[i] - x);
    }
    slope = together / spread;
  }
  [[nodiscard]] double at(double time) const { return x + slope * (time - t); }
  [[nodiscard]] double reaches(double level) const { return t + (level - x) / slope; }
};

// The velocity of a target jumps from zero to the impact speed.
std::optional<double> velocity_jump(const Curve& v) {
  const double top = v.x[v.peak], range = top - std::ranges::min(v.x);
  if (top - v.x[0] < std::max(0.35 * range, 7 * v.noise)) return std::nullopt;
  const auto after = std::ranges::find_if(v.x, [&](double x) { return x > (top + v.x[0]) / 2; });
  const auto i = after - v.x.begin();
  return (v.t[i - 1] + v.t[i]) / 2;
}

// The displacement of a target is flat, and then rises along a line.
std::optional<double> displacement_corner(const Curve& u) {
  double base = u.mean_before(3), corner = 0;
  for (int pass = 0;; ++pass) {
    const double height = u.x[u.peak] - base;
    const Line rise(u, u.last_below(base + 0.1 * height) + 1, u.last_below(base + 0.5 * height));
    corner = rise.reaches(base);
    const int count = index_at(u.t, corner);
    if (!(rise.slope > 0) || count < 2 || count > u.peak) return std::nullopt;
    base = u.mean_before(count);
    if (pass == 0) continue;
    double flat = 0, sloped = 0;
    for (int i = 0; i < count; ++i) {
      flat += std::pow(u.x[i] - base, 2);
      sloped += std::pow(u.x[i] - rise.at(u.t[i]), 2);
    }
    // Correlated noise can look flat for a while, so the evidence must be ample.
    if (sloped < 4 * flat + 100 * u.noise * u.noise) return std::nullopt;
    return corner;
  }
}

// The force of a damped contact jumps from its baseline, by far more than it then rises in a step.
std::optional<double> force_jump(const Curve& force) {
  const auto& x = force.x;
  int jump = 0;
  for (int i = 1; i < force.peak; ++i) {
    if (x[i + 1] - x[i] > x[jump + 1] - x[jump]) jump = i;
  }
  if (jump + 4 >= std::ssize(x)) return std::nullopt;
  const double height = x[jump + 1] - x[jump], base = force.mean_before(jump + 1);
  const bool flat = rms_about(Values(x).first(jump + 1), base) < height / 4;
  const bool sudden = height > 7 * force.noise && height > x[jump + 4] - x[jump + 1];
  if (!flat || !sudden) return std::nullopt;
  return (force.t[jump] + force.t[jump + 1]) / 2;
}

// Where a pulse of force leaves its baseline.
double pulse_foot(const Curve& force) {
  int foot = std::min(3, force.peak);
  for (int pass = 0; pass < 3; ++pass) {
    const double base = force.mean_before(foot);
    foot = force.last_below(base + std::max(force.noise, 2e-3 * (force.x[force.peak] - base)));
  }
  return foot == 0 ? force.t[0] : (force.t[foot] + force.t[foot + 1]) / 2;
}

// A striker reaches its peak later than it would pass there in free flight. For laws from linear
// to quartic, the rise takes 3 to 5 times that lag.
double end_of_flight(Curve u, bool has_zero, double gravity) {
  // Seen from a frame that falls, the flight is straight.
  for (size_t i = 0; i < u.t.size(); ++i) u.x[i] -= gravity / 2 * std::pow(u.t[i] - u.t[u.peak], 2);
  const Line flight(u, 0, u.peak / 2);
  const double turn = u.t[u.peak], lag = turn - flight.reaches(u.x[u.peak]);
  const double zero = flight.reaches(0);
  if (has_zero && zero > std::max(u.t[0], turn - 7 * lag) && zero < turn - 1.5 * lag) return zero;
  return turn - 4 * lag;
}

// Where a displacement with a known offset passes zero, if it starts clearly below.
std::optional<double> zero_crossing(const Curve& u) {
  const int below = u.last_below(0), rise = u.peak - below;
  if (u.mean_before(std::max(below / 2, 1)) > -std::max(5 * u.noise, 0.02 * u.x[u.peak]) &&
      u.x[0] > -10 * u.noise - 1e-6 * u.x[u.peak]) {
    return std::nullopt;
  }
  return Line(u, std::max(below - rise / 2, 0), below + 1).reaches(0);
}

double guess_offset(const Track& track, const Trace& trace) {
  const Values lead_in = trace.values.first(index_at(track.time, track.start.t));
  if (trace.quiet && count_present(lead_in) > 0) return mean_of(lead_in);
  if (trace.channel == Channel::displacement) return 0;  // the sketch will show it
  const Curve curve(track, trace);
  const Values x = curve.x;
  const int few = 1 + static_cast<int>(x.size()) / 200;
  if (trace.channel == Channel::velocity) {
    return track.v0_free ? trace.offset
                         : curve.mean_before(std::max(few, count_present(lead_in))) - track.start.v;
  }
  // The force is nearest to zero at one end of the record.
  const double floor = std::min(mean_of(x.first(few)), mean_of(x.last(few)));
  return trace.channel == Channel::acceleration ? -floor : floor;
}

// The time from first contact to the deepest indentation.
double rise_time(const Track& track) {
  const Trace& lead = track.traces[0];
  Curve curve(track, lead);
  if (lead.channel > Channel::velocity) {
    curve.integrate(track.start.t, track.start.v,
                    lead.channel == Channel::force ? -1 / track.mass : -1);
    for (size_t i = 0; i < curve.t.size(); ++i)
      curve.x[i] += track.gravity * std::max(curve.t[i] - track.start.t, 0.0);
  }
  if (lead.channel > Channel::displacement) curve.integrate(track.start.t, 0, 1);
  // Under its weight the striker comes back, and an integral drifts: the first turn counts.
  if (lead.channel > Channel::velocity && track.gravity != 0) {
    const int first = index_at(curve.t, track.start.t) + 1;
    curve.peak = std::min(first, curve.peak);
    while (curve.peak + 1 < std::ssize(curve.x) && curve.x[curve.peak + 1] > curve.x[curve.peak])
      ++curve.peak;
  }
  return curve.t[curve.peak] - track.start.t;
}

}  // namespace

bool starts_at_rest(const Track& track) {
  const Trace& lead = track.traces[0];
  if (lead.channel > Channel::velocity) return false;
  const Curve curve(track, lead);
  if (lead.channel == Channel::velocity) return track.start.v > 0 && velocity_jump(curve);
  return displacement_corner(curve).has_value();
}

bool find_first_contact(Track& track, Reading reading, bool decisive, const Guess& guess) {
  if (Trace* v = track.find(Channel::velocity); v && v->offset_free && guess.restitution > 0) {
    const auto [out, in] = std::ranges::minmax(Curve(track, *v).x);
    v->offset = (guess.restitution * in + out) / (1 + guess.restitution);
  }
  std::optional<double> onset;
  Trace *u = track.find(Channel::displacement), *v = track.find(Channel::velocity);
  if (u) {
    const Curve curve(track, *u);
    onset = displacement_corner(curve);
    u->quiet = onset.has_value();
    if (!onset && !u->offset_free) onset = zero_crossing(curve);
  }
  const Trace& last = track.traces.back();
  const bool pulse = last.channel > Channel::velocity;
  std::optional<double> jump = v ? velocity_jump(Curve(track, *v)) : std::nullopt;
  if (jump) {
    v->quiet = true;
    if (u) u->quiet = u->quiet || !onset;
  } else if (pulse) {
    jump = force_jump(Curve(track, last));
  }
  if (jump) {
    // Across missing samples, the jump shows first contact only roughly.
    const Curve curve(track, v && v->quiet ? *v : last);
    const int after = index_at(curve.t, *jump);
    track.jump_doubt = curve.t[after] - curve.t[after - 1];
    if (!onset || std::abs(*onset - *jump) > track.jump_doubt / 2) onset = jump;
  }
  // A speed that is first seen late may have jumped at any time before.
  if (!onset && v && track.traces.size() == 1 && std::isnan(v->values[0]) &&
      std::isnan(v->values[1])) {
    track.jump_doubt = Curve(track, *v).t[0] - track.time[0];
    onset = track.time[0] + track.jump_doubt / 2;
  }
  if (!onset && pulse && decisive) {
    const Curve curve(track, last);
    const double foot = pulse_foot(curve);
    if (foot - curve.t[0] > (curve.t[curve.peak] - foot) / 2) onset = foot;
  }
  const bool doubt = !onset && (!u || u->offset_free);
  if (doubt && reading == Reading::generous) {
    Curve curve(track, pulse ? last : track.traces[0]);
    if (pulse) {
      onset = pulse_foot(curve);
    } else {
      if (!u) curve.integrate(curve.t[0], 0, 1);
      onset = end_of_flight(curve, u != nullptr, track.gravity);
    }
  }
  track.onset_free = onset.has_value();
  if (onset > track.start.t) track.start.t = *onset;

  for (Trace& trace : track.traces) {
    trace.quiet |= trace.channel > Channel::velocity;
    if (!trace.offset_free) continue;
    trace.offset = guess_offset(track, trace);
  }
  track.half_cycle = 2 * rise_time(track);
  if (track.onset_free && guess.lead != 0) {
    const double most = 0.45 * track.jump_doubt;
    track.start.t = std::max(
        track.time[0], track.start.t - std::clamp(guess.lead * track.half_cycle, -most, most));
    track.half_cycle = 2 * rise_time(track);
  }
  if (!(track.half_cycle > 2 * track.step)) {
    throw Failure(
        formatted("{}: it shows no impact, or one of under three samples", track.record->name));
  }
  return doubt;
}

}  // namespace hailpinn
