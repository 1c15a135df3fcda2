// The keys that describe the equation and its start, and what is reported of its motion.

#include "base/format.hpp"
#include "physics/catalogue.hpp"
#include "physics/presets.hpp"
#include "tasks/common/system_setup.hpp"

namespace hailpinn {

KeyGroup system_keys() {
  using enum Type;
  std::vector<std::string> known_names;
  for (const Preset& known : presets()) known_names.emplace_back(known.name);
  for (const NamedLaw& known : catalogue()) known_names.emplace_back(known.name);
  Keys keys{{"system.preset",
             choice,
             "A built-in system or a named law. The three substrates and `ice` are stand-ins.",
             {},
             {},
             known_names}};
  for (const TermInfo& term : kTerms) {
    keys.push_back({formatted("system.terms.{}", term.name),
                    is_learned(find_term(term.name)) ? number : measured,
                    is_learned(find_term(term.name))
                        ? "A factor on this part of the learned law of `system.from`."
                        : formatted("Coefficient per unit mass, in {}.", term.units)});
  }
  // clang-format off
  keys.insert(keys.end(), {
    {"system.force", text, "An expression, in N, that resists the motion and adds to the terms."},
    {"system.states.NAME", text, "The rate of a further state of that force, which starts at 0."},
    {"system.parameters.NAME", measured, "Of that force or of a named law, in SI. For an unknown, a "
     "rough start."},
    {"system.gravity", measured, "Along u, in m/s^2. By default the saved law's, or 0."},
    {"system.from", path, "A results file whose law is used, with its uncertainty, in place of a "
     "preset."},
    {"system.run", integer, "Its run, if it holds several identified laws.", {}, kNotNegative},
    {"system.measured_to", number, "The largest displacement that a stated law was measured at, in "
     "m. Results beyond it are marked.", {}, kPositive},
    {"system.contact", choice, "Unilateral for the substrates and the named laws. Needed for other laws with even "
     "powers or Hertz terms and no load; otherwise bonded.", {}, {}, {"unilateral", "bonded"}},
    {"system.mass", measured, "The mass that the terms are per, in kg. Without it, forces are per "
     "unit mass.", {}, kPositive},
    {"system.sign_width", number, "e in sign_v = tanh(v / e), in m/s. By default a thousandth of "
     "the peak speed of each shot, or of the slowest where one law serves several.", {}, kPositive},
    {"system.bouc_wen.a", number, "Initial slope of z against u. By default the saved law's, or 1."},
    {"system.bouc_wen.beta", number, "Of the hysteresis loop, in 1/m^n. By default the saved law's, "
     "or 0."},
    {"system.bouc_wen.gamma", number, "Likewise."},
    {"system.bouc_wen.n", number, "Sharpness of yield. By default the saved law's, or 1.", {},
     {1, 50}},
    {"conditions.u0", number, "Start displacement, in m. By default the preset's, or 0."},
    {"conditions.v0", speeds, "Start speed, in m/s. For a substrate, 6 by default, and 2 to 6 in "
     "training; otherwise 0."},
    {"conditions.v0.sd", number, "Of each speed, for the intervals of the results.", {}, kNotNegative},
    {"conditions.duration", number, "In s. By default until separation or, when bonded, the "
     "preset's window.", {}, kPositive},
    {"conditions.mass", measured, "Of another striker that meets the same forces, in kg.", {},
     kPositive},
    {"conditions.diameter", measured, "Of a hailstone, in m, in place of its mass.", {},
     {0, 1, true}},
    {"load.shape", choice, "The external force F(t). `system.terms.load` is then 1 / mass, or 1, "
     "by default.", {}, {}, {"half-sine", "harmonic", "table"}},
    {"load.amplitude", number, "In N. For a table, a factor that is 1 by default."},
    {"load.start", number, "Of a half sine, in s.", 0.0, kNotNegative},
    {"load.duration", number, "Of a half sine, in s.", {}, kPositive},
    {"load.frequency", number, "Of amplitude x sin(2 pi frequency t + phase), in Hz.", {},
     kPositive},
    {"load.phase", number, "In rad.", 0.0},
    {"load.file", path, "A table of time and force. The load is zero outside it."},
    {"load.time", text, "Its time column, where that is not evident."},
    {"load.column", text, "Its force column, where there are several."},
    {"load.interpolation", choice, "Between the rows of the table: as they show, along a spline, or "
     "in straight lines.", "auto", {}, {"auto", "cubic", "linear"}},
    {"output.points", integer, "Per saved curve; 0 saves none.", int64_t{200}, {0, 1e6}},
    {"limit.peak_force", number, "In N. The chance of passing a limit is reported.", {}, kPositive},
    {"limit.peak_displacement", number, "Indentation, in m.", {}, kPositive},
    {"limit.absorbed_energy", number, "In J.", {}, kPositive},
    {"uncertainty.draws", integer, "Laws to draw where a result is not linear in the coefficients "
     "of `system.from`.", int64_t{4000}, {200, 1e6}},
  });
  // clang-format on
  const auto saved_law = [](const Settings& settings, const Value& path, InputFiles& files) {
    return files.law_fingerprint(std::get<std::string>(path), settings.find<int64_t>("system.run"));
  };
  return {std::move(keys), {{"system.from", saved_law}}};
}

}  // namespace hailpinn
