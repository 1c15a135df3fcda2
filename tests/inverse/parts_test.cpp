#include <numeric>

#include "base/random.hpp"
#include "estimation/output_error.hpp"
#include "fixture.hpp"
#include "inverse/shooting/shooting.hpp"
#include "kernels/block_normal.hpp"

namespace hailpinn {
namespace {

// Each column of the Jacobian against a central difference of the rows.
void expect_exact_jacobian(const Setup& setup, Estimate estimate) {
  for (Motion& motion : estimate.motions) motion.slack = 1e-6;
  OutputError shooting(by_shooting(setup, estimate, 1));
  BlockNormal normal(shooting.layout());
  const Eigen::VectorXd x = shooting.unknowns;
  Eigen::VectorXd rows(shooting.layout().rows()), ahead = rows, behind = rows;
  shooting.evaluate(x, rows, normal.jacobians());
  normal.form_grams();
  const Eigen::VectorXd diagonal = normal.diagonal();
  for (Eigen::Index i = 0; i < x.size(); ++i) {
    // A tenth of a standard deviation of what hardly shows would be far from linear.
    const double most = x[i] != 0 && !setup.bare ? 0.01 * std::abs(x[i]) : kInfinity;
    const Eigen::VectorXd move =
        Eigen::VectorXd::Unit(x.size(), i) * std::min(0.1 / std::sqrt(diagonal[i]), most);
    shooting.evaluate(x + move, ahead, {});
    shooting.evaluate(x - move, behind, {});
    normal.multiply(move, rows);
    // The states of a rig's filters are held at first contact.
    if (!setup.bare && rows.isZero(0)) continue;
    EXPECT_LT(((ahead - behind) / 2 - rows).norm(), 1e-3 * rows.norm()) << "unknown " << i;
  }
}

void expect_exact_jacobian(const Problem& problem, const Truth& truth) {
  const Setup setup(problem, Reading::plain);
  expect_exact_jacobian(setup,
                        {values_in(truth.system, setup.unknown), setup.first_guess().motions});
}

const Synthetic kAllChannels{
    .channels = {Channel::displacement, Channel::velocity, Channel::acceleration, Channel::force},
    .offset = 0.1,
    .known_start = false,
    .known_offsets = false};

TEST(Sensitivities, HoldAcrossFirstContactAndSeparation) {
  const Truth truth{substrate("soft", 200), {{0, 5, 4e-3}}};
  Synthetic synthetic = kAllChannels;
  synthetic.lead_in = 0.2;
  expect_exact_jacobian(blind(truth, synthetic), truth);
}

TEST(Sensitivities, HoldOnARigThroughASecondLanding) {
  Truth truth{{Law{{"hertz", 2e4}, {"hertz_v", 2e4}}, Contact::unilateral, {}, 0.5},
              {{0, 0.4, 0.2}}};
  truth.system.set_gravity(9.81);
  Synthetic synthetic = kAllChannels;
  synthetic.lead_in = 0.1;
  synthetic.approach = true;
  Problem problem =
      make_problem(truth, synthetic, {{find_term("hertz")}, {find_term("hertz_v")}}, 1);
  problem.mass_sd = problem.gravity_sd = 0.01;
  Record& record = problem.records[0];
  record.filter = {Filter::Kind::bessel, 3, 60, 2};
  record.ringing = 2;
  for (Signal& signal : record.signals) {
    signal.gain_sd = 0.01;
    signal.drifts = true;
  }
  const hailpinn::Setup setup(problem, Reading::generous);
  Estimate estimate{values_in(truth.system, setup.unknown), setup.first_guess().motions};
  estimate.rig = {90, 0.05, -0.5, 140, 0.1, 0.3};
  expect_exact_jacobian(setup, estimate);
}

TEST(Sensitivities, HoldAcrossKnotsWithALoadAndManyTerms) {
  Truth truth{{Law{{"u", 90},
                   {"u3", 20},
                   {"v", 1},
                   {"v_abs_v", 0.1},
                   {"sign_v", 2},
                   {"sin_u", 9},
                   {"load", 2}},
               Contact::bonded,
               {.shape = Load::Shape::harmonic, .amplitude = 9, .frequency = 1},
               3.0},
              {{1, 2, 2}}};
  truth.system.law.sign_width = 0.1;
  expect_exact_jacobian(blind(truth, kAllChannels), truth);
}

TEST(Sensitivities, HoldForMoreUnknownsThanOnePassTakes) {
  const Truth truth{{Law{{"u", 90}, {"v", 1}}}, {{1, 2, 2}}};
  const Problem problem = blind(truth, kAllChannels);
  hailpinn::Setup setup(problem, Reading::plain);
  Estimate estimate = setup.first_guess();
  estimate.coefficients = values_in(truth.system, setup.unknown);
  ForceNetwork network;
  for (int unit = 0; unit < 20; ++unit) {
    network.units.push_back({ForceNetwork::Kind::bend, {0.5, 0.1 * unit - 1, 0.2}});
    for (int weight = 3 * unit; weight < 3 * unit + 3; ++weight) {
      setup.unknown.push_back({.term = kPotentialTerm, .weight = weight});
      estimate.coefficients.push_back(network.weight(weight));
    }
  }
  setup.system.law.coefficients[kPotentialTerm] = 1;
  setup.system.law.network = std::make_shared<ForceNetwork>(network);
  expect_exact_jacobian(setup, estimate);
}

TEST(Misfit, AnAutoregressionIsRecoveredAndWhiteNoiseLeftAlone) {
  Random random(1, Purpose::noise);
  std::vector<double> white(20'000), coloured;
  for (double& value : white) {
    value = random.normal();
    coloured.push_back(value + (coloured.empty() ? 0 : 0.8 * coloured.back()));
  }
  EXPECT_TRUE(Autoregression(white, 0).white());
  const Autoregression model(coloured, 0);
  EXPECT_NEAR(model.unpredicted(), 1 - 0.8 * 0.8, 0.02);
  EXPECT_NEAR(model.inflation(), 1.8 / 0.2, 0.6);
  EXPECT_NEAR(autocorrelation(coloured, 2)[2], 0.64, 0.02);
  const Spectrum lines = spectrum(white, 0.01);
  EXPECT_DOUBLE_EQ(lines.frequency.back(), 50);
  EXPECT_NEAR(std::accumulate(lines.density.begin(), lines.density.end(), 0.0) * lines.frequency[1],
              1, 0.03);
}

TEST(Synthetic, NoiseDependsOnSeedAndRecordAlone) {
  const auto velocity = [](std::vector<Channel> channels, uint64_t seed) {
    return make_records(four_impacts(), {.channels = std::move(channels), .noise = 0.01}, seed)[2]
        .signals.back()
        .values;
  };
  EXPECT_EQ(velocity({Channel::velocity}, 1),
            velocity({Channel::displacement, Channel::velocity}, 1));
  EXPECT_NE(velocity({Channel::velocity}, 1), velocity({Channel::velocity}, 2));
}

TEST(Check, NamesWhatIsWrongBeforeAnyComputing) {
  const auto refuses = [](const char* words, auto spoil) {
    Problem problem = blind({substrate("soft"), {{0, 6}}}, {.channels = {Channel::acceleration}});
    spoil(problem, problem.records[0]);
    EXPECT_THAT([&] { check(problem); }, testing::ThrowsMessage<InputError>(HasSubstr(words)));
  };
  refuses("no term", [](Problem& problem, Record&) { problem.unknown.clear(); });
  refuses("twice", [](Problem& problem, Record&) { problem.unknown = unknown({"u", "u"}); });
  refuses("lower bound", [](Problem& problem, Record&) { problem.unknown[0].lower = kInfinity; });
  refuses("bouc_wen", [](Problem& problem, Record&) { problem.unknown = unknown({"bouc_wen"}); });
  refuses("load column", [](Problem& problem, Record&) { problem.unknown = unknown({"load"}); });
  refuses("no load term", [](Problem&, Record& record) { record.load = record.time; });
  refuses("no record to fit", [](Problem&, Record& record) { record.test = true; });
  refuses("give v0", [](Problem&, Record& record) { record.v0.reset(); });
  refuses("must be positive", [](Problem&, Record& record) { record.v0 = -1; });
  refuses("never changes",
          [](Problem&, Record& record) { record.signals[0].values.assign(300, 1); });
  refuses("has 0 samples",
          [](Problem&, Record& record) { record.signals[0].values.assign(300, NAN); });
}

}  // namespace
}  // namespace hailpinn
