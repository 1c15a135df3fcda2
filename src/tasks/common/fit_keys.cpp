// The keys of the tasks that fit a law: records, synthetic records, the estimator and its
// uncertainty.

#include "base/format.hpp"
#include "tasks/common/fit_setup.hpp"

namespace hailpinn {
namespace {

void add_record_keys(Keys& keys) {
  using enum Type;
  const std::vector<std::string> classes{"cfc60", "cfc180", "cfc600", "cfc1000"};
  std::vector<std::string> kinds{"butterworth", "bessel"};
  kinds.insert(kinds.end(), classes.begin(), classes.end());
  // clang-format off
  keys.insert(keys.end(), {
    {"record.file", path, "One `[[record]]` per file, or per pattern such as `shots/*.csv`."},
    {"record.time", text, "The time column, where that is not evident."},
    {"record.rate", measured, "Samples per second, in place of a time column.", {}, kPositive},
    {"record.load", text, "The column of the external force."},
    {"record.rows", interval, "Data rows from 0, end excluded.", {}, {0, 1e12}},
    {"record.role", choice, "A test record is only predicted and scored.", "fit", {},
     {"fit", "test"}},
    {"record.u0", measured, "Start displacement; estimated when absent."},
    {"record.v0", measured, "Start or impact speed; estimated when absent."},
    {"record.offset", measured, "Measured minus true, in SI, for every channel; estimated when "
     "absent."},
    {"record.mass", measured, "Of this shot's striker, in kg.", {}, kPositive},
    {"record.diameter", measured, "Of its hailstone, in m, in place of the mass.", {}, {0, 1, true}},
    {"record.gain", measured, "Measured over true, for every channel; 1 by default."},
    {"record.drift", flag, "Estimate a steady drift of each channel's offset.", false},
    {"record.ringing", integer, "Modes to estimate in the force, the acceleration, or else the last "
     "channel.", int64_t{0}, {0, kMostModes}},
    {"record.load_noise", estimable, "The standard deviation of the load's white noise, in N.", {},
     kNotNegative},
    {"record.filter", choice, "The SAE J211 class that the signals were filtered to.", {}, {},
     classes},
    {"record.filter.kind", choice, "Of the low-pass filter that they have been through.", {}, {},
     kinds},
    {"record.filter.order", integer, "Its poles, in one pass.", {}, {1, kMostFilterOrder}},
    {"record.filter.cutoff", measured, "Where one pass is at -3 dB, in Hz.", {}, kPositive},
    {"record.filter.phaseless", flag, "It was digital, and run forward and backward; by default it "
     "was analogue."},
    {"record.allow_clipped", flag, "Accept a signal with a flat top.", false},
    {"record.scale.time", number, "Seconds per unit of the file.", {}, kPositive},
    {"record.scale.load", number, "Newtons per unit of the file."},
  });
  // clang-format on
  for (const std::string_view channel : kChannelNames) {
    keys.push_back({formatted("record.{}", channel), text, "Its column."});
    keys.push_back({formatted("record.scale.{}", channel), number, "SI per unit of the file."});
    keys.push_back({formatted("record.offset.{}", channel), measured, "Of this channel alone."});
    keys.push_back({formatted("record.gain.{}", channel), measured, "Of this channel alone."});
  }
}

void add_synthetic_keys(Keys& keys) {
  using enum Type;
  // clang-format off
  keys.insert(keys.end(), {
    {"synthetic.samples", integer, "Per record. `[synthetic]` makes one record per speed from the "
     "system's own coefficients.", int64_t{300}, {20, 1e7}},
    {"synthetic.channels", names, "What is recorded.",
     std::vector<std::string>{"displacement", "velocity"}, {},
     {kChannelNames.begin(), kChannelNames.end()}},
    {"synthetic.noise", number, "Gaussian, as a share of each channel's RMS.", 0.0, {0, 10}},
    {"synthetic.correlation", number, "Of the noise from one sample to the next.", 0.0,
     {-0.999, 0.999}},
    {"synthetic.clean_acceleration", flag, "Leave the acceleration free of noise.", false},
    {"synthetic.offset", number, "As a share of each channel's RMS, with alternating signs.", 0.0},
    {"synthetic.lead_in", number, "Time recorded before first contact, as a share of the "
     "duration.", 0.0, {0, 100}},
    {"synthetic.lead_in_shows", choice, "The target at rest, or the striker in flight.", "target",
     {}, {"target", "striker"}},
    {"synthetic.known_start", flag, "Tell the fit each start state or impact speed.", true},
    {"synthetic.known_offsets", flag, "Tell the fit the offsets.", true},
    {"synthetic.rate", number, "Samples per second, in place of `synthetic.samples`.", {},
     kPositive},
    {"synthetic.copies", integer, "`assess`: records per speed.", int64_t{1}, {1, 1e6}},
    {"synthetic.stiffness_change", number, "`assess`: of the elastic terms; -0.05 is a loss of 5 %.",
     0.0, {-1, 1e3, true}},
    {"synthetic.damping_change", number, "`assess`: of the damping terms.", 0.0, {-1, 1e3}},
    {"synthetic.changed", number, "`assess`: the share of the records that have those changes.", 1.0,
     {0, 1}},
  });
  // clang-format on
  for (const std::string_view channel : kChannelNames) {
    keys.push_back({formatted("synthetic.noise_floor.{}", channel),
                    number,
                    "Noise in SI, added in quadrature to `synthetic.noise`.",
                    {},
                    kNotNegative});
  }
}

}  // namespace

KeyGroup fit_keys() {
  using enum Type;
  // clang-format off
  Keys keys{
    {"system.unknown", words, "The terms and parameters to identify, or the terms for `discover` to "
     "choose from. By default, the parameters of a typed or named law."},
    {"system.odd", flag, "The law that is learned or discovered changes sign with the motion.", false},
    {"system.bounds.NAME", interval, "Of an unknown; an end may be `inf`."},
  };
  // clang-format on
  add_record_keys(keys);
  add_synthetic_keys(keys);
  // clang-format off
  keys.insert(keys.end(), {
    {"identify.method", choice, "The estimator.", "pinn", {}, {"pinn", "shooting", "two-phase"}},
    {"identify.lead_in", flag, "Look for a lead-in that the records only hint at. Turn it off "
     "if they start at first contact.", true},
    {"identify.diagnose", flag, "Look for spikes, effects of the rig and a better law where more "
     "than noise is left; by default, in measured records."},
    {"uncertainty.speed", number, "The standard deviation, as a share, that predictions and verdicts "
     "allow a measured record's `v0`, unless it has an `sd`.", 0.01, {0, 0.5}},
    {"uncertainty.mass", number, "Likewise for the striker's mass.", 0.01, {0, 0.5}},
    {"uncertainty.gain", number, "Likewise for each sensor's gain.", 0.01, {0, 0.5}},
    {"uncertainty.drift", number, "Likewise, in every interval, for the drift of an impact's "
     "displacement where no `v0` would show it.", 0.02, {0, 0.5}},
    {"uncertainty.correlated", flag, "Let the intervals allow for misfit that is correlated in "
     "time.", true},
    {"uncertainty.profile", flag, "Add the profile likelihood of each coefficient.", false},
    {"uncertainty.bootstrap", integer, "Number of replicates.", int64_t{0}, {0, 1e6}},
    {"uncertainty.resampling", choice, "A replicate's noise: Gaussian with the residual's "
     "correlation, or runs of the residual itself.", "parametric", {}, {"parametric", "block"}},
  });
  // clang-format on
  const auto all_matches = [](const Settings&, const Value& pattern, InputFiles& files) {
    std::string text;
    for (const std::string& path : files.matches(std::get<std::string>(pattern)))
      text += files.fingerprint(path);
    return text;
  };
  return {std::move(keys), {{"record.file", all_matches}}};
}

}  // namespace hailpinn
