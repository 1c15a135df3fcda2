#include "inverse/diagnosis/suspects.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "estimation/autoregression.hpp"
#include "inverse/rig/rig_fit.hpp"

namespace hailpinn {
namespace {

constexpr int kMostFoundModes = 6;
constexpr double kFirstDoubt = 0.05, kLeastDoubt = 0.01, kMostDrift = 0.25;

bool any_track(const Setup& setup, auto holds) { return std::ranges::any_of(setup.tracks, holds); }

double value_of(const Setup& setup, const Estimate& estimate, const std::string& name) {
  const auto found = std::ranges::find(setup.rig, name, &Parameter::name);
  return found == setup.rig.end() ? kNotKnown : estimate.rig[found - setup.rig.begin()];
}

// Whether what passes for white noise goes on to the highest frequencies, as a broad signal does
// not.
bool has_noise_floor(Values load) {
  if (load.size() < 64) return false;
  const std::vector<double> density = spectrum(load, 1).density;
  const double top = mean_of(Values(density).last(density.size() / 6)) / 2;
  return std::pow(white_noise(load), 2) < 2 * top;
}

std::string hertz(double frequency) {
  return frequency < 999 ? formatted("{:.3g} Hz", frequency)
                         : formatted("{:.1f} kHz", frequency / 1e3);
}

// Of the speeds, the mass and the gains that the records share, as a share.
double miscalibration(const Setup& setup, const Estimate& estimate) {
  double sum = 0;
  for (size_t j = 0; j < setup.rig.size(); ++j) {
    const RigUnknown& each = setup.rig[j];
    if (each.name.starts_with("speed") || each.name.starts_with("mass") ||
        each.name.contains(".gain"))
      sum += std::abs(std::log(estimate.rig[j] / each.prior->mean));
  }
  return sum;
}

// As a share of a signal, over its record.
double largest_drift(const Setup& setup, const Estimate& estimate) {
  double most = 0;
  for (size_t r = 0; const Track& track : setup.tracks) {
    const Knot& start = estimate.motions[r++].knots[0];
    for (const SensorLayout& sensor : track.rig.sensors)
      most = std::max(most, sensor.drift < 0 ? 0 : std::abs(start.more[sensor.drift - 2]));
  }
  return most;
}

// The RMS of the records' own errors of speed, and of gain.
std::array<double, 2> scatter(const Setup& setup, const Estimate& estimate) {
  std::vector<double> speeds, gains;
  for (size_t r = 0; const Track& track : setup.tracks) {
    const Knot& start = estimate.motions[r++].knots[0];
    if (track.record->v0.value_or(0) != 0) speeds.push_back(start.v / *track.record->v0 - 1);
    for (const SensorLayout& sensor : track.rig.sensors) {
      if (sensor.own_gain >= 0) gains.push_back(start.more[sensor.own_gain - 2]);
    }
  }
  return {rms_about(speeds, 0), rms_about(gains, 0)};
}

}  // namespace

std::vector<Findings> suspects(const Setup& setup) {
  const Findings& found = setup.findings;
  const auto stated = [&](auto holds) {
    return any_track(setup, [&](const Track& each) { return holds(*each.stated); });
  };
  const bool struck = setup.system.unilateral() && any_track(setup, std::mem_fn(&Track::impact)),
             loaded = stated([](const Record& each) { return !each.load.empty(); }),
             timed = stated([](const Record& each) { return each.v0.value_or(0) != 0; }),
             several = setup.tracks.size() > 1;
  std::vector<Findings> all;
  const auto suspect = [&](bool possible, auto Findings::* effect, auto value) {
    if (possible && found.*effect != value) all.emplace_back(found).*effect = value;
  };
  suspect(struck && setup.stated.gravity == 0, &Findings::gravity, true);
  // Without a spring, a drift of the sensor is one of the motion too.
  suspect(setup.sprung() && stated([](const Record& each) { return !each.signals[0].drifts; }),
          &Findings::drift, true);
  suspect(stated([](const Record& each) {
            return each.load_noise == 0.0 && has_noise_floor(each.load);
          }),
          &Findings::load_noise, true);
  suspect(found.calibration == 0 &&
              (timed || stated([](const Record& each) { return each.signals.size() > 1; })),
          &Findings::calibration, kFirstDoubt);
  suspect(found.speeds == 0 && timed && several, &Findings::speeds, kFirstDoubt);
  suspect(found.gains == 0 && several, &Findings::gains, kFirstDoubt);
  // In a free oscillation, a filter or a mode would pass for any part of the law.
  if (!struck && !loaded) return all;
  suspect(found.modes < kMostFoundModes &&
              setup.tracks[0].traces.back().channel != Channel::displacement &&
              !stated([](const Record& each) { return each.ringing > 0; }),
          &Findings::modes, found.modes + 1);
  if (found.filter.order > 0 || stated([](const Record& each) { return each.filter.order > 0; }))
    return all;
  const Track& fastest = *std::ranges::min_element(setup.tracks, {}, &Track::half_cycle);
  const double cutoff = std::min(3 / fastest.half_cycle, 0.3 / fastest.step);
  for (const int order : {1, 4}) {
    suspect(true, &Findings::filter, Filter{Filter::Kind::butterworth, order, cutoff, 3 * cutoff});
  }
  return all;
}

std::vector<Findings> acquittals(const Findings& findings, const Findings& given) {
  std::vector<Findings> all;
  const auto acquit = [&]<class T>(T Findings::* effect, T value = {}) {
    if (findings.*effect != given.*effect) all.emplace_back(findings).*effect = value;
  };
  for (const auto effect : {&Findings::gravity, &Findings::drift, &Findings::load_noise})
    acquit(effect);
  for (const auto effect : {&Findings::calibration, &Findings::speeds, &Findings::gains})
    acquit(effect);
  acquit(&Findings::filter);
  acquit(&Findings::modes, findings.modes - 1);
  if (findings.modes > 1) acquit(&Findings::modes);
  return all;
}

bool same_effects(Findings a, Findings b) {
  for (const auto doubt : {&Findings::calibration, &Findings::speeds, &Findings::gains}) {
    for (Findings* each : {&a, &b}) each->*doubt = each->*doubt > 0;
  }
  return a == b;
}

std::vector<Findings> variants(const Attempt& attempt) {
  const Findings& findings = attempt.setup.findings;
  const Filter& filter = findings.filter;
  std::vector<Findings> all;
  if (filter.order == 0 || filter.phaseless) return all;
  for (const Filter::Kind kind : {Filter::Kind::butterworth, Filter::Kind::bessel}) {
    for (int order = filter.order - 1; order <= filter.order + 1; ++order) {
      // The two kinds are the same at the first order.
      if (order < (kind == Filter::Kind::bessel ? 2 : 1) || order > kMostFilterOrder) continue;
      Filter& other = all.emplace_back(findings).filter;
      std::tie(other.kind, other.order) = std::pair(kind, order);
    }
  }
  const double cutoff = value_of(attempt.setup, attempt.fit.estimate, "cutoff");
  for (const int channel_class : kChannelClasses) {
    const Filter digital = channel_filter(channel_class);
    const auto too_coarse = [&](const Track& each) { return digital.cutoff * each.step > 0.45; };
    if (std::abs(std::log(0.8 * digital.cutoff / cutoff)) < 0.4 &&
        !any_track(attempt.setup, too_coarse))
      all.emplace_back(findings).filter = digital;
  }
  std::erase(all, findings);
  return all;
}

bool may_be_the_law(const Attempt& attempt) {
  // A first-order filter or a well-damped mode is much like relaxation, and a wrong speed or gain
  // like another damping, unless it is as small as such errors usually are.
  constexpr double kRings = 0.2, kUsual = 0.025;
  const Findings found = as_measured(attempt);
  const RigLayout& rig = attempt.setup.tracks[0].rig;
  for (int m = 0; m < std::min(found.modes, rig.modes); ++m) {
    if (attempt.fit.estimate.rig[rig.first_mode + kModeParts * m + kDampingRatio] > kRings)
      return true;
  }
  return found.filter.order == 1 ||
         std::max({found.calibration, found.speeds, found.gains}) > kUsual;
}

Findings as_measured(const Attempt& attempt) {
  Findings found = attempt.setup.findings;
  const auto [speeds, gains] = scatter(attempt.setup, attempt.fit.estimate);
  for (const auto& [doubt, size] :
       {std::pair{&found.calibration, miscalibration(attempt.setup, attempt.fit.estimate)},
        {&found.speeds, speeds},
        {&found.gains, gains}}) {
    if (*doubt > 0) *doubt = std::max(size, kLeastDoubt);
  }
  return found;
}

Attempt on_rig(const Attempt& attempt, const Findings& findings, const FitBudget& budget,
               const Attempt* known) {
  Attempt other = attempt;
  other.setup = attempt.setup.with(findings);
  other.method = Method::shooting;
  other.fit = fit_nearby(
      attempt.setup, attempt.fit.estimate, other.setup, other.history, budget,
      known ? rig_as_in(other.setup, known->setup, known->fit.estimate) : std::vector<double>());
  other.first = other.fit.estimate.coefficients;
  return other;
}

bool drifts_too_far(const Setup& setup, const Estimate& estimate) {
  return setup.findings.drift && !setup.findings.tolerances &&
         largest_drift(setup, estimate) > kMostDrift;
}

Attempt in_earnest(const Attempt& trial) {
  Attempt attempt = on_rig(trial, as_measured(trial), {});
  // A doubt that was too narrow has held the fit back.
  const Findings again = as_measured(attempt), &first = attempt.setup.findings;
  const bool wider = again.calibration > 1.3 * first.calibration ||
                     again.speeds > 1.3 * first.speeds || again.gains > 1.3 * first.gains;
  return wider ? on_rig(attempt, again, {}) : attempt;
}

std::vector<std::pair<std::string, std::string>> describe(const Setup& setup,
                                                          const Estimate& estimate) {
  constexpr std::array<std::string_view, 4> kSensors{"displacement sensor", "velocity sensor",
                                                     "accelerometer", "load cell"};
  const Findings& found = setup.findings;
  const Track& first = setup.tracks[0];
  std::vector<std::pair<std::string, std::string>> all;
  if (found.gravity) all.emplace_back("gravity", "the striker falls under gravity");
  if (found.drift) {
    all.emplace_back("drift", formatted("the sensors drift, by up to {:.2g} % of the signal",
                                        100 * largest_drift(setup, estimate)));
  }
  if (const Filter& filter = found.filter; filter.phaseless) {
    all.emplace_back("filter", formatted("the signals were filtered as by CFC {:.0f}",
                                         filter.cutoff / channel_filter(1).cutoff));
  } else if (filter.order > 0) {
    all.emplace_back("filter",
                     formatted("the signals have been through a low-pass filter at {}, "
                               "like a {}-pole {}",
                               hertz(value_of(setup, estimate, "cutoff")), filter.order,
                               filter.kind == Filter::Kind::bessel ? "Bessel" : "Butterworth"));
  }
  if (found.modes > 0) {
    std::vector<std::string> frequencies(first.rig.modes);
    for (int m = 0; m < first.rig.modes; ++m)
      frequencies[m] = hertz(estimate.rig[first.rig.first_mode + kModeParts * m + kFrequency]);
    all.emplace_back("ringing", formatted("the {} rings at {}",
                                          kSensors[static_cast<int>(first.traces.back().channel)],
                                          join(frequencies)));
  }
  const auto [speeds, gains] = scatter(setup, estimate);
  if (found.calibration > 0) {
    all.emplace_back("calibration", formatted("the stated speeds, mass or gain are off by {:.2g} %",
                                              100 * miscalibration(setup, estimate)));
  }
  if (found.speeds > 0)
    all.emplace_back("speeds",
                     formatted("the stated speeds are each off by about {:.2g} %", 100 * speeds));
  if (found.gains > 0)
    all.emplace_back("gains",
                     formatted("the gain differs between records by about {:.2g} %", 100 * gains));
  if (found.load_noise) {
    const double noise = std::ranges::max_element(setup.tracks, {}, [](const Track& each) {
                           return each.rig.load_noise;
                         })->rig.load_noise;
    all.emplace_back("load_noise", formatted("the load has a noise of {:.2g}", noise));
  }
  return all;
}

}  // namespace hailpinn
