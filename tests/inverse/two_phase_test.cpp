#include "inverse/fixture.hpp"
#include "inverse/starts/record_network.hpp"

namespace hailpinn {
namespace {

const Truth kDamped{substrate("medium", 1000), {{0, 6}}};

TEST(RecordNetwork, GradientsMatchDifferences) {
  const Problem problem = blind(kDamped, {.samples = 50});
  const hailpinn::Setup setup(problem, Reading::plain);
  Random random(1, Purpose::weights);
  for (const bool weak : {true, false}) {
    RecordNetwork network(setup.tracks[0], {1, 8, 2}, weak);
    const Eigen::VectorXd x = network.initial_weights(random);
    const auto loss = [&](const Eigen::VectorXd& at, Eigen::VectorXd& gradient) {
      gradient.setZero(at.size());
      return 2 * network.data_loss(at.data(), 2, gradient.data()) +
             3 * network.physics_loss(at.data(), kDamped.system.law, 3, gradient.data());
    };
    Eigen::VectorXd gradient, unused;
    loss(x, gradient);
    const Eigen::VectorXd step = 1e-3 * gradient.normalized();
    EXPECT_NEAR((loss(x + step, unused) - loss(x - step, unused)) / 2e-3 / gradient.norm(), 1,
                2e-3);
  }
}

TEST(TwoPhase, ReachesThePublishedAccuracyWithAnAccelerationAndOwnsItsError) {
  const Synthetic synthetic{
      .channels = {Channel::displacement, Channel::velocity, Channel::acceleration}};
  const Identification found =
      identify(blind(kDamped, synthetic),
               {.method = Method::two_phase,
                .two_phase = {.width = 32, .depth = 2, .warm_up = 15'000, .rounds = 2}});
  for (const TermResult& term : found.terms) {
    const double truth = kDamped.system.law.coefficients[term.term];
    EXPECT_NEAR(term.estimate / truth, 1, kTerms[term.term].role == Role::damping ? 0.01 : 0.06);
    EXPECT_EQ(term.estimate, term.before_shooting);
    EXPECT_NEAR(term.after_shooting / truth, 1, 1e-4);
    EXPECT_TRUE(holds(term, truth));
  }
}

TEST(TwoPhase, AnswersForTheMisfitOfItsOwnEstimate) {
  const Truth truth{ringing(), {{1, 0, 0.5}}};
  const Identification found = identify(
      blind(truth, {}), {.method = Method::two_phase,
                         .two_phase = {.width = 16, .depth = 2, .warm_up = 300, .rounds = 0}});
  const Response motion = solve_adaptive(found.system, truth.shots[0]);
  const Response recorded = solve_adaptive(truth.system, truth.shots[0]);
  double square = 0;
  for (const double t : found.records[0].time)
    square += std::pow(motion.state(t).u - recorded.state(t).u, 2) / 300;
  EXPECT_NEAR(found.records[0].channels[0].rmse / std::sqrt(square), 1, 1e-3);
  EXPECT_FALSE(found.adequate);
}

}  // namespace
}  // namespace hailpinn
