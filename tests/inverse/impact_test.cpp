#include "base/bytes.hpp"
#include "fixture.hpp"

namespace hailpinn {
namespace {

using Impacts = EachMethod;
INSTANTIATE_TEST_SUITE_P(, Impacts, kBothMethods, method_name);

TEST_P(Impacts, OneCleanRecordGivesEveryCoefficient) {
  for (const char* name : {"soft", "medium", "hard"}) {
    for (const double damping : {0, 1000}) {
      const Truth truth{substrate(name, damping), {{0, 6}}};
      const Identification found = fit(blind(truth, {}));
      expect_within(1e-6, found, truth);
      EXPECT_TRUE(found.methods_agree);
    }
  }
}

TEST_P(Impacts, AnyOneChannelIsEnoughWithTheSpeeds) {
  for (const Channel channel :
       {Channel::displacement, Channel::velocity, Channel::acceleration, Channel::force}) {
    for (const double damping : {0, 300}) {
      for (const double lead_in : {0.0, 0.5}) {
        SCOPED_TRACE(testing::Message() << kChannelNames[static_cast<int>(channel)] << " "
                                        << damping << " " << lead_in);
        const Truth truth = four_impacts(damping);
        const Identification found = fit(blind(truth, {.channels = {channel},
                                                       .noise = 1e-3,
                                                       .offset = 2,
                                                       .lead_in = lead_in,
                                                       .known_offsets = false}));
        expect_consistent(found, truth);
        expect_within(0.25, found, truth);
      }
    }
  }
}

TEST_P(Impacts, ALeadInGivesOffsetsAndFirstContact) {
  const Truth truth = four_impacts(100);
  Synthetic synthetic{.offset = 0.3, .lead_in = 0.4};
  const Problem told = blind(truth, synthetic);
  synthetic.known_start = synthetic.known_offsets = false;
  const Identification found = fit(blind(truth, synthetic));
  expect_within(1e-5, found, truth);
  for (size_t r = 0; r < told.records.size(); ++r) {
    const RecordResult& record = found.records[r];
    const double step = told.records[r].time[1];
    EXPECT_NEAR(record.start_time.estimate / step, 120.37, 1e-4);
    EXPECT_NEAR(record.v0.estimate, truth.shots[r].v0, 1e-7);
    EXPECT_NEAR(record.channels[0].offset.estimate, *told.records[r].signals[0].offset, 1e-10);
  }
}

TEST_P(Impacts, TheStrikerMayFlyBeforeAndAfter) {
  Truth truth{{Law{{"hertz", 2e8}, {"hertz_v", 1e7}}, Contact::unilateral},
              {{0, 1, 4e-3}, {0, 4, 4e-3}}};
  for (const bool known_offsets : {true, false}) {
    const Synthetic synthetic{.noise = 1e-3,
                              .offset = 0.1,
                              .lead_in = 0.3,
                              .approach = true,
                              .known_start = false,
                              .known_offsets = known_offsets};
    const Identification found = fit(blind(truth, synthetic));
    expect_consistent(found, truth);
    expect_within(0.02, found, truth);
  }
}

TEST_P(Impacts, ACleanAccelerationMayStandBesideNoisyChannels) {
  const Truth truth{substrate("soft"), {{0, 6}}};
  const Synthetic synthetic{.channels = {Channel::displacement, Channel::acceleration},
                            .noise = 0.02,
                            .clean_acceleration = true};
  expect_within(1e-4, fit(blind(truth, synthetic)), truth);
}

TEST_P(Impacts, PeakForceAndAbsorbedEnergyAreThoseOfTheReferenceSolver) {
  const Truth truth{substrate("medium", 500), {{0, 5}}};
  const Summary summary = solve_adaptive(truth.system, truth.shots[0]).summary();
  const double energy = *truth.system.mass * 25 / 2 * (1 - std::pow(summary.restitution, 2));
  const RecordResult record = fit(blind(truth, {})).records[0];
  EXPECT_NEAR(record.peak_force.estimate, summary.peak_force, 1e-7 * summary.peak_force);
  EXPECT_NEAR(record.absorbed_energy.estimate, energy, 1e-7 * energy);
}

TEST_P(Impacts, ASensorOfTheWrongSignGivesTheSameLaw) {
  for (size_t c = 0; c < kChannelNames.size(); ++c) {
    for (const double lead_in : {0.0, 0.5, 20.0}) {
      SCOPED_TRACE(testing::Message() << kChannelNames[c] << " " << lead_in);
      Problem problem =
          blind(four_impacts(300),
                {.channels = {static_cast<Channel>(c)}, .noise = 0.01, .lead_in = lead_in});
      const Identification right = fit(problem);
      for (double& value : problem.records[1].signals[0].values) value = -value;
      const Identification reversed = fit(problem);
      EXPECT_TRUE(reversed.adequate);
      EXPECT_EQ(reversed.system.law.coefficients, right.system.law.coefficients);
      EXPECT_THAT(reversed.notes, testing::Contains(HasSubstr("was reversed")));
    }
  }
}

TEST(Networks, ComeNearTheMostLikelyLawFromZeroBeforeAnyShooting) {
  const Identification found = identify(blind(four_impacts(), {.noise = 0.01}));
  EXPECT_EQ(found.history.steps[0].stage, History::Stage::networks);
  for (const TermResult& term : found.terms)
    EXPECT_NEAR(term.before_shooting, term.estimate, 0.3 * term.sd);
}

TEST(Identify, NeverReadsTheCoefficientsThatItSeeks) {
  const Truth truth = four_impacts();
  Problem problem = blind(truth, {.noise = 0.01});
  const Identification first = identify(problem);
  problem.system = truth.system;
  EXPECT_EQ(to_bytes(identify(problem).fit.estimate), to_bytes(first.fit.estimate));
}

}  // namespace
}  // namespace hailpinn
