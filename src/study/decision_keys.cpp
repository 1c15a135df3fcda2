// The keys of hail screens, of `design` and of `assess`.

#include "base/format.hpp"
#include "base/record.hpp"
#include "study/keys.hpp"

namespace hailpinn {

void add_decision_keys(Keys& keys) {
  using enum Type;
  constexpr Limits kLevel{1e-6, 0.5}, kChange{-1, 1e3};
  // clang-format off
  keys.insert(keys.end(), {
    {"system.measured_to", number, "The largest displacement that a typed law was measured at, in "
     "m. Results beyond it are marked.", {}, kPositive},
    {"hail.diameter", numbers, "Stones for `simulate` to fire, in m.", {}, {0, 1, true}},
    {"hail.speed", choice, "That of IEC 61215, or of free fall.", "iec", {}, {"iec", "terminal"}},
    {"hail.drag", number, "Drag coefficient in free fall; by default a smooth sphere's.", 0.47,
     kPositive},
    {"hail.air_density", number, "In kg/m^3.", 1.225, kPositive},
    {"limit.peak_force", number, "In N. The chance of passing a limit is reported.", {}, kPositive},
    {"limit.peak_displacement", number, "Indentation, in m.", {}, kPositive},
    {"limit.absorbed_energy", number, "In J.", {}, kPositive},
    {"uncertainty.draws", integer, "Laws to draw where a result is not linear in the coefficients "
     "of `system.from`.", int64_t{4000}, {200, 1e6}},
    {"design.shots", integer, "How many to propose, from the speeds of `conditions.v0`.",
     int64_t{4}, {1, 100}},
    {"design.criterion", choice, "What to make least, of the relative errors: their geometric "
     "mean, the largest, or the volume of their ellipsoid.", "mean", {},
     {"mean", "worst", "volume"}},
    {"design.compare", numbers, "The speeds of another plan, to predict error bars for."},
    {"design.earlier", flag, "Count the shots behind `system.from` as part of the fit.", false},
    {"design.trials", integer, "Monte Carlo fits that check the prediction.", int64_t{0}, {0, 1e6}},
    {"assess.baselines", paths, "Results files. Each identified law in them is a baseline."},
    {"assess.run", integer, "Take only this run of each.", {}, kNotNegative},
    {"assess.together", flag, "The records are of one panel, and get one verdict.", false},
    {"assess.level", number, "The share of healthy panels that raise an alarm.", 0.05, kLevel},
    {"assess.scatter", number, "Standard deviation of stiffness and of damping between healthy "
     "panels, as a share.", 0.0, {0, 0.5}},
    {"assess.loss", number, "The loss of stiffness that the verdict `healthy` must rule out.", 0.05,
     {0, 1, true}},
    {"assess.most_change", number, "Of stiffness, beyond which it is another substrate.", 0.5,
     kPositive},
    {"assess.fit", choice, "Which records to fit. Without baselines, none.", "all", {},
     {"all", "flagged", "none"}},
    {"assess.triage_level", number, "The share of ordinary records that triage flags.", 0.01,
     kLevel},
    {"synthetic.rate", number, "Samples per second, in place of `synthetic.samples`.", {},
     kPositive},
    {"synthetic.copies", integer, "`assess`: records per speed.", int64_t{1}, {1, 1e6}},
    {"synthetic.stiffness_change", number, "`assess`: of the elastic terms; -0.05 is a loss of 5 %.",
     0.0, {-1, 1e3, true}},
    {"synthetic.damping_change", number, "`assess`: of the damping terms.", 0.0, kChange},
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

}  // namespace hailpinn
