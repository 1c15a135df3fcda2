#include "fixture.hpp"
#include "inverse/uncertainty/bootstrap.hpp"

namespace hailpinn {
namespace {

// Cramer-Rao, as shares of the four stiffnesses, for four_impacts() at a noise of 1 %. They come
// from sensitivities integrated by SciPy's DOP853.
constexpr std::array kBound{0.032, 0.034, 0.075, 0.126};

struct Tally {
  std::array<double, 4> error{}, cover{};
  double peak_cover = 0;
};

Tally repeat(const Synthetic& synthetic, bool correlated = true) {
  constexpr int kRepeats = 400;
  const Truth truth = four_impacts();
  const double peak = solve_adaptive(truth.system, truth.shots[3]).summary().peak_force;
  Tally tally;
  for (int seed = 1; seed <= kRepeats; ++seed) {
    const Identification found = identify(blind(truth, synthetic, seed),
                                          {.method = Method::shooting, .correlated = correlated});
    EXPECT_TRUE(found.converged && found.adequate);
    for (size_t j = 0; j < 4; ++j) {
      const double value = truth.system.law.coefficients[found.terms[j].term];
      tally.error[j] =
          std::hypot(tally.error[j], (found.terms[j].estimate / value - 1) / std::sqrt(kRepeats));
      tally.cover[j] += holds(found.terms[j], value) ? 1.0 / kRepeats : 0;
    }
    tally.peak_cover += holds(found.records[3].peak_force, peak) ? 1.0 / kRepeats : 0;
  }
  return tally;
}

TEST(Intervals, ReachTheBoundAndCoverOnWhiteNoise) {
  for (const double noise : {0.001, 0.05}) {
    const Tally tally = repeat({.noise = noise});
    for (size_t j = 0; j < 4; ++j) {
      EXPECT_LT(tally.error[j], 1.15 * kBound[j] * noise / 0.01);
      EXPECT_NEAR(tally.cover[j], 0.95, 0.03);
    }
    EXPECT_NEAR(tally.peak_cover, 0.95, 0.03);
  }
}

TEST(Intervals, CoverOnCorrelatedNoiseOnlyIfTheyAllowForIt) {
  const Synthetic synthetic{.noise = 0.01, .correlation = 0.8};
  EXPECT_THAT(repeat(synthetic).cover, testing::Each(testing::Ge(0.9)));
  EXPECT_THAT(repeat(synthetic, false).cover, testing::Each(testing::Le(0.6)));
}

TEST(Intervals, CoverWithALeadInOffsetsAndUnknownSpeeds) {
  const Tally tally = repeat({.noise = 0.01,
                              .offset = 0.05,
                              .lead_in = 0.2,
                              .known_start = false,
                              .known_offsets = false});
  EXPECT_THAT(tally.cover, testing::Each(testing::Ge(0.9)));
}

TEST(Determined, OneNoisyImpactFixesTheCurveButNoCoefficient) {
  const Truth truth{substrate("soft"), {{0, 6}}};
  const Identification found = identify(blind(truth, {.noise = 0.01}));
  for (const TermResult& term : found.terms) {
    EXPECT_FALSE(term.determined);
    EXPECT_THAT(term.reason, HasSubstr("trades off"));
  }
  const ForceCurve& curve = found.force_curve;
  for (size_t i = 0; i < curve.u.size(); ++i) {
    const double force = *truth.system.mass * truth.system.law.contact_force({curve.u[i]});
    EXPECT_TRUE(holds({0, 0, curve.low[i], curve.high[i]}, force)) << curve.u[i];
    EXPECT_LT(curve.high[i] - curve.low[i], 0.1 * curve.force.back());
  }
}

TEST(Determined, AnAbsentTermIsTooSmallToMatter) {
  const Problem problem =
      make_problem(four_impacts(), {.noise = 0.01}, unknown({"u", "u2", "u3", "u4", "v"}), 1);
  EXPECT_THAT(identify(problem).terms[4].reason, HasSubstr("too small to matter"));
}

TEST(Determined, TermsThatCannotBeToldApartAreNot) {
  // An accelerometer cannot see where the rest position is, which is all that `const` changes.
  const Synthetic synthetic{
      .channels = {Channel::acceleration}, .noise = 0.01, .correlation = 0.7, .known_start = false};
  const Identification found = identify(
      make_problem({ringing(), {{1, 0, 0.5}}}, synthetic, unknown({"u", "v", "const"}), 1));
  EXPECT_TRUE(found.terms[0].determined);
  EXPECT_FALSE(found.terms[2].determined);
}

TEST(Profile, OfANearlyLinearProblemIsTheCovariancesInterval) {
  const Identification found =
      identify(blind(four_impacts(), {.noise = 0.01, .correlation = 0.5}), {.profile = true});
  for (size_t j = 0; j < 4; ++j) {
    EXPECT_NEAR(found.profiles[j].low, found.terms[j].low, 0.15 * found.terms[j].sd);
    EXPECT_NEAR(found.profiles[j].high, found.terms[j].high, 0.15 * found.terms[j].sd);
  }
}

TEST(Bootstrap, SpreadsAsTheBoundSays) {
  const Truth truth = four_impacts();
  // Slow features see AR(1) noise as white noise of (1 + rho) / (1 - rho) times the variance.
  for (const auto& [correlation, factor] : {std::pair{0.0, 1.0}, {0.6, 2.0}}) {
    const Problem problem = blind(truth, {.noise = 0.01, .correlation = correlation});
    const Identification found = identify(problem);
    for (const Resampling resampling : {Resampling::parametric, Resampling::block}) {
      std::vector<std::vector<double>> replicates(300);
      for (int i = 0; i < 300; ++i) replicates[i] = replicate(problem, found.fit, resampling, 1, i);
      EXPECT_EQ(replicate(problem, found.fit, resampling, 1, 7), replicates[7]);
      const BootstrapSummary summary = summarise(problem, found.force_curve.u, replicates);
      EXPECT_EQ(summary.failed, 0);
      for (size_t j = 0; j < 4; ++j) {
        const double expected =
            factor * kBound[j] * truth.system.law.coefficients[found.terms[j].term];
        EXPECT_NEAR(summary.terms[j].sd, expected, 0.2 * expected);
      }
      const double peak_sd = found.records[3].peak_force.sd;
      EXPECT_NEAR(summary.peak_force[3].sd, peak_sd, 0.25 * peak_sd);
      EXPECT_TRUE(holds(summary.force[50], found.force_curve.force[50]));
    }
  }
}

}  // namespace
}  // namespace hailpinn
