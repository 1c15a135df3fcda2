#include "inverse/diagnosis/verdict.hpp"

#include <ranges>

#include "base/format.hpp"
#include "inverse/diagnosis/suspects.hpp"

namespace hailpinn {
namespace {

// Shares of a signal. The lesser is enough where something else speaks against the law too.
constexpr double kMostUnexplained = 0.1, kNotable = 0.02;
// Of the peak force and of the striker's energy: a polynomial may dip that much beside u = 0.
constexpr double kSlight = 0.02;
// Of a peak, where another law would leave none of that doubt.
constexpr double kHarmless = 0.01;
// Of the stated speeds, masses and gains. Beyond it, it matters which of them is wrong.
constexpr double kMostMiscalibration = 0.15;

using Causes = std::vector<std::string>;

// Of a track's force or acceleration, in N and N s.
struct Impulse {
  double peak = 0, most = 0;
  double first = kNotKnown;  // when the highest pulse has passed, less what a weight would add

  Impulse(const Track& track, double offset) {
    const Trace& pulse = track.traces.back();
    const double scale = pulse.channel == Channel::force ? 1 : -track.mass;
    const size_t count = track.bounces.empty() ? track.time.size() : track.bounces[0].first;
    double sum = 0, force = 0;
    for (size_t i = std::max(index_at(track.time, track.start.t), 1); i < count; ++i) {
      if (!std::isnan(pulse.values[i])) force = scale * (pulse.values[i] - offset);
      most = std::max(most, sum += force * (track.time[i] - track.time[i - 1]));
      if (force > peak) std::tie(peak, first) = std::pair(force, kNotKnown);
      if (std::isnan(first) && force < 0.1 * peak)
        first = sum - track.mass * kGravity * (track.time[i] - track.start.t);
    }
  }
};

void check_misfit(const RecordResult& record, const Track& track, Causes& causes) {
  for (size_t c = 0; const ChannelResult& channel : record.channels) {
    const Values values = track.traces[c].values;
    const std::string_view name = kChannelNames[static_cast<int>(channel.channel)];
    if (channel.rmse >
        0.95 * std::abs(track.record->signals[c++].gain) * rms_about(values, mean_of(values))) {
      causes.push_back(
          formatted("{}: the law explains next to nothing of the {}", record.name, name));
    } else if (!(channel.unexplained < kMostUnexplained)) {
      causes.push_back(
          formatted("{}: the law leaves {:.0f} % of the {} unexplained, beyond white noise",
                    record.name, 100 * channel.unexplained, name));
    }
  }
}

void check_physics(const Setup& setup, const Identification& result, Causes& causes) {
  const Breach breach = breach_of(setup, result.fit.estimate);
  const ForceCurve& curve = result.force_curve;
  const bool gains_energy = std::ranges::any_of(result.records, [](const RecordResult& each) {
    return each.absorbed_energy.estimate + 3 * each.absorbed_energy.sd < 0;
  });
  if (breach.pulls && std::ranges::min(curve.high) < -kSlight * std::ranges::max(curve.force))
    causes.emplace_back("the fitted contact pulls, which no contact can");
  if (breach.drives && gains_energy) {
    causes.emplace_back(
        "the fitted contact gives out energy, which no contact can: check the speeds, the mass and "
        "gravity");
  }
  // An oscillator may excite itself, or have two wells, but only a close fit shows that it does.
  if (setup.system.unilateral() || result.misfit < kNotable) return;
  const double level = result.system.loading_force(0);
  const auto repels = [&](const auto& point) {
    const auto [u, low, high] = point;
    return u > 0 ? high < level : u < 0 && low > level;
  };
  if (gains_energy ||
      std::ranges::any_of(std::views::zip(curve.u, curve.low, curve.high), repels)) {
    causes.push_back(
        formatted("the law has negative {}, and yet leaves {:.0f} % unexplained: it lacks "
                  "something that moves the system",
                  gains_energy ? "damping" : "stiffness", 100 * result.misfit));
  }
}

}  // namespace

Breach breach_of(const Setup& setup, const Estimate& estimate) {
  constexpr int kPoints = 24;
  if (!setup.system.unilateral()) return {};
  const System system = setup.at(estimate.coefficients);
  Breach breach;
  for (const Track& track : setup.tracks) {
    // In and out along the quarter ellipse of a spring.
    double peak = 0, least = 0, given = 0, stored = 0;
    for (int i = 0; i < kPoints; ++i) {
      const double share = (i + 0.5) / kPoints, u = share * track.length,
                   v = track.speed * std::sqrt(1 - share * share), force = system.loading_force(u);
      peak = std::max(peak, force);
      least = std::min(least, force);
      stored += force;
      given += std::max(system.loading_force(u, -v), 0.0) - system.loading_force(u, v);
    }
    breach.pulls |= least < -kSlight * peak && track.length > 0 &&
                    &track == &*std::ranges::max_element(setup.tracks, {}, &Track::length);
    // The way back of a law with a memory is not known from its force alone.
    breach.drives |=
        given > 0.25 * kSlight * stored &&
        !(system.formula && (system.formula->remembers || system.formula->states() > 0));
  }
  return breach;
}

double doubt_of_misfit(const Setup& setup, const Misfit& misfit) {
  // A pulse of force hides in its integrals. In a long oscillation its effect adds up instead.
  constexpr std::array<double, kChannelNames.size()> kMagnified{5, 2.5, 1, 1};
  std::vector<double> doubts;
  for (size_t r = 0; const Track& track : setup.tracks) {
    const int nearest = static_cast<int>(track.traces.back().channel);
    doubts.push_back(std::ranges::max(misfit.shares[r++]) *
                     (setup.system.unilateral() ? kMagnified[nearest] : 1));
  }
  // Errors that differ from shot to shot may be those of the law instead.
  return std::hypot(rms_about(doubts, 0), setup.findings.speeds, setup.findings.gains);
}

std::string impossible_impulse(const Setup& setup) {
  for (const Track& track : setup.tracks) {
    const Trace& pulse = track.traces.back();
    if (!track.impact || !setup.system.unilateral() || pulse.channel <= Channel::velocity) continue;
    // Ringing may have misled the guess of the offset, so the first samples must agree with it.
    const Impulse impulse(track, pulse.offset),
        other(track, pulse.offset_free ? mean_of(pulse.values.first(3)) : pulse.offset);
    const Record& record = *track.record;
    const Signal& signal = record.signals.back();
    const double momentum = track.mass * track.start.v;
    const double room =
        kMostMiscalibration +
        3 * (record.v0_sd / track.start.v + signal.gain_sd / std::abs(signal.gain) +
             (record.mass_sd + setup.mass_sd) / track.mass + pulse.noise / impulse.peak);
    // A record that ends within its pulse has no first impulse, and passes.
    const bool small = !std::isnan(impulse.first) &&
                       std::max(impulse.most, other.most) < (1 - room) * momentum,
               large = impulse.first > 2 * (1 + room) * momentum && other.first > 2 * momentum;
    if (!small && !large) continue;
    return formatted("{}: the impulse of {:.3g} N s is {} mass x speed, {:.3g} N s: {}",
                     record.name, small ? impulse.most : impulse.first,
                     small ? "less than" : "more than twice", momentum,
                     setup.system.mass || pulse.channel != Channel::force
                         ? "check the mass, the speed and the sensor's scale"
                         : "give system.mass, without which a force is taken per kilogram");
  }
  return "";
}

void judge(const Setup& setup, const Misfit& misfit, Identification& result) {
  Causes causes;
  if (std::string cause = impossible_impulse(setup); !cause.empty()) causes.push_back(cause);
  for (size_t r = 0; const RecordResult& record : result.records) {
    if (!record.test) check_misfit(record, setup.tracks[r++], causes);
  }
  check_physics(setup, result, causes);
  if (drifts_too_far(setup, result.fit.estimate)) {
    causes.emplace_back(
        "the fit takes over a quarter of the signal for drift: give the offset, or another "
        "channel");
  }
  const Findings& found = setup.findings;
  if (const double off = std::max({found.calibration, found.speeds, found.gains});
      off > kMostMiscalibration) {
    causes.push_back(
        formatted("the records contradict the stated speeds, mass or gain by {:.0f} %: check them",
                  100 * off));
  }
  if (!result.better_law.empty() && setup.system.unilateral() &&
      doubt_of_misfit(setup, misfit) > kHarmless && causes.empty()) {
    causes.push_back(
        formatted("the law leaves {:.1f} % unexplained, beyond white noise", 100 * result.misfit));
  }
  result.adequate = causes.empty();
  result.notes.insert(result.notes.begin(), causes.begin(), causes.end());
  if (causes.empty()) return;
  for (TermResult& term : result.terms)
    std::tie(term.determined, term.reason) = std::pair(false, "the fit is inadequate");
}

}  // namespace hailpinn
