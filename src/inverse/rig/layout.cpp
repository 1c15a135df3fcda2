#include "inverse/rig/layout.hpp"

#include "base/format.hpp"
#include "inverse/setup.hpp"

namespace hailpinn {
namespace {

static_assert(RigLayout::kMostMoving ==
              3 + Formula::kMostStates + kChannelNames.size() * kMostFilterOrder + 2 * kMostModes);

RigUnknown unknown(const std::string& name, const char* units, double lower = -kInfinity,
                   double upper = kInfinity) {
  RigUnknown made;
  std::tie(made.name, made.units, made.lower, made.upper) = std::tie(name, units, lower, upper);
  return made;
}

class SharedParameters {
 public:
  SharedParameters(std::vector<RigUnknown>& all, bool adds) : all_(all), adds_(adds) {}

  int stated(const std::string& name, double value, double sd, const char* units) {
    if (sd == 0) return -1;
    RigUnknown wanted = unknown(name, units);
    wanted.start = value;
    wanted.prior = {value, sd};
    // Another statement under the same name is of another instrument.
    for (int twin = 2;; wanted.name = formatted("{}_{}", name, twin++)) {
      const int found = find(wanted.name);
      if (found < 0) return add(wanted);
      if (all_[found].prior->mean == value && all_[found].prior->sd == sd) return found;
    }
  }

  int modes(const Track& track, int count) {
    const std::string_view channel = kChannelNames[static_cast<int>(track.traces.back().channel)];
    for (int twin = 1;; ++twin) {
      const auto name = [&](int mode, const char* part) {
        return formatted("{}{}.mode{}.{}", channel, twin > 1 ? formatted("_{}", twin) : "", mode,
                         part);
      };
      const int found = find(name(1, "frequency"));
      if (found >= 0 && find(name(count, "frequency")) >= 0 &&
          find(name(count + 1, "frequency")) < 0)
        return found;
      if (found >= 0) continue;
      if (!adds_) return -1;
      for (int mode = 1; mode <= count; ++mode) {
        // Far above the rate of sampling, a mode does nothing but slow the integrator.
        add(unknown(name(mode, "frequency"), "Hz", 1e-3 / track.half_cycle, 1 / track.step));
        add(unknown(name(mode, "damping_ratio"), "1", 0, 2));
        add(unknown(name(mode, "residue"), "1"));
      }
      return find(name(1, "frequency"));
    }
  }

 private:
  [[nodiscard]] int find(const std::string& name) const {
    const auto found = std::ranges::find(all_, name, &Parameter::name);
    return found == all_.end() ? -1 : static_cast<int>(found - all_.begin());
  }
  int add(const RigUnknown& unknown) {
    if (adds_) all_.push_back(unknown);
    return find(unknown.name);
  }

  std::vector<RigUnknown>& all_;
  bool adds_;
};

}  // namespace

bool is_free(const Track& track, size_t knot, int state) {
  const RigLayout& rig = track.rig;
  if (state >= rig.first_constant) return true;
  if (state >= rig.first_filter) return knot == 0 ? !track.impact : track.bounces.empty();
  return knot > 0 || (!track.impact && !track.record->u0 && state != rig.deepest);
}

RigLayout lay_out(const Setup& setup, const Track& track, std::vector<RigUnknown>& shared,
                  bool adds) {
  const Record& record = *track.record;
  const Filter& filter = record.filter;
  SharedParameters parameters(shared, adds);
  RigLayout rig{.sections = sections_of(filter)};
  rig.sensors.resize(track.traces.size());
  const auto take = [&](int count) { return count > 0 ? (rig.size += count) - count : -1; };

  if (const auto& formula = setup.system.formula) {
    take(formula->states());
    rig.deepest = take(formula->remembers);
  }
  rig.first_filter = rig.size;
  for (SensorLayout& sensor : rig.sensors)
    sensor.filter = take(filter.phaseless ? 0 : filter.order);
  rig.first_ringing = rig.size;
  if (record.ringing > 0) rig.first_mode = parameters.modes(track, record.ringing);
  rig.modes = rig.first_mode < 0 ? 0 : record.ringing;
  take(2 * rig.modes);
  rig.first_constant = rig.size;

  rig.cutoff = parameters.stated("cutoff", filter.cutoff, filter.cutoff_sd, "Hz");
  if (rig.cutoff >= 0) {
    // Far above the rate of sampling, a filter does nothing but slow the integrator.
    RigUnknown& cutoff = shared[rig.cutoff];
    std::tie(cutoff.lower, cutoff.upper) =
        std::pair(filter.cutoff / 30, std::max(2 * filter.cutoff, 1 / track.step));
    cutoff.logarithmic = true;
  }
  if (const Findings& found = setup.findings; record.v0.value_or(0) != 0) {
    rig.speed = parameters.stated(
        "speed", 1, std::max(found.calibration, found.tolerances * record.v0_tolerance), "1");
  }
  rig.gravity = parameters.stated("gravity", setup.gravity, setup.gravity_sd, "m/s^2");
  if (!record.mass) rig.mass = parameters.stated("mass", setup.mass(), setup.mass_sd, "kg");
  for (size_t c = 0; const Signal& signal : record.signals) {
    SensorLayout& sensor = rig.sensors[c++];
    sensor.gain =
        parameters.stated(formatted("{}.gain", kChannelNames[static_cast<int>(signal.channel)]), 1,
                          std::abs(signal.gain_sd / signal.gain), "1");
    if (record.test) continue;
    sensor.own_gain = take(sensor.gain >= 0);
    sensor.drift = take(signal.drifts);
    sensor.offset = take(signal.offset_sd > 0);
  }
  if (record.test) return rig;
  rig.own_mass = take(record.mass_sd > 0);
  if (track.load)
    rig.load_noise = record.load_noise ? *record.load_noise : white_noise(record.load);
  rig.load_error = take(rig.load_noise > 0 ? 2 : 0);
  return rig;
}

}  // namespace hailpinn
