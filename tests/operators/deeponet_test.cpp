#include <numbers>

#include "operators/deeponet_training.hpp"
#include "torch_fixture.hpp"

namespace hailpinn {
namespace {

using std::numbers::pi;

TEST(ScaledImpact, HasTheUndampedPeakOfAPowerLaw) {
  for (const auto& [term, power] : {std::pair{"u", 1.0}, {"hertz", 1.5}, {"u4", 4.0}}) {
    for (const double k : {1e-3, 1e5, 1e19}) {
      const ScaledImpact impact = scale_impact({{term, k}}, 7).value();
      const double peak = std::pow((power + 1) * 49 / (2 * k), 1 / (power + 1));
      EXPECT_NEAR(impact.depth / peak, 1, 1e-6);
      EXPECT_NEAR(impact.power, power, 1e-12);
    }
  }
}

TEST(ScaledImpact, IsTheSameInAnyUnitOfTime) {
  for (const DrawnLaw& drawn : unseen_laws(3, 300)) {
    Law faster = drawn.law;
    for (Term term = 0; term < kTermCount; ++term)
      faster.coefficients[term] *= kTerms[term].role == Role::damping ? 10 : 100;
    const ScaledImpact impact = scale_impact(faster, 10 * drawn.v0).value();
    EXPECT_LT((impact.readings - drawn.impact.readings).norm(), 1e-5);
    EXPECT_NEAR(10 * impact.window / drawn.impact.window, 1, 1e-5);
  }
}

TEST(LawFamily, OwnsAllThatItDrawsAndNothingFarFromIt) {
  for (const DrawnLaw& drawn : unseen_laws(4, 20'000))
    ASSERT_EQ(unlike_family(drawn.law, drawn.impact), "");
  for (const Law& law : {Law{{"u", 1}, {"u3", -0.4}}, Law{{"u", 1}, {"u3", -10}},
                         Law{{"u", 1}, {"v", -1}}, Law{{"u", 1}, {"v", 100}}, Law{{"v", 1}}, Law{}})
    EXPECT_NE(unlike_family(law, scale_impact(law, 1)), "");
}

// For u'' + c u' + u = 0, a curve that is off by a known amount.
TEST(Defect, RecoversTheErrorFromTheResidual) {
  for (const double c : {0.0, 1.2}) {
    const Law law{{"u", 1}, {"v", c}};
    const ScaledImpact impact = scale_impact(law, 1).value();
    const double window = impact.window, decay = c / 2, rate = std::sqrt(1 - decay * decay);
    const TrunkPoints &tau = trunk_times(), t = window * tau;
    const TrunkPoints u = (-decay * t).exp() * (rate * t).sin() / rate;
    const TrunkPoints v = (-decay * t).exp() * (rate * t).cos() - decay * u;
    const TrunkPoints error = 1e-4 * (1 - (4 * pi * tau).cos());
    Eigen::Array<double, kTrunkPoints, 3> jets;
    jets << u / window + error, v + 4e-4 * pi * (4 * pi * tau).sin(),
        -window * (u + c * v) + 16e-4 * pi * pi * (4 * pi * tau).cos();
    const Defect defect(law, impact, jets.data());
    EXPECT_LT((jets.col(0) - u / window).abs().maxCoeff(), 1e-6);
    EXPECT_LT((defect.error - error).abs().maxCoeff(), 1e-6);
    // The force c v + u first vanishes at twice the time of the peak.
    const double separation = 2 * std::acos(decay) / rate;
    EXPECT_LT(t[point_in_order(defect.parted - 1)], separation);
    EXPECT_GT(t[point_in_order(defect.parted)], separation);
  }
}

class DeepOnets : public OnTorch {};

TEST_P(DeepOnets, LearnTheHalfSineAndKnowTheirError) {
  LawPredictor predictor(
      train_deeponet({.width = 32, .depth = 3, .steps = 500, .rate = 0.02}, *engine).model);
  const LawCase spring{{{"u", 4e6}}, 3};
  const double estimate = predictor.predict({&spring, 1})[0].error_estimate;
  const System system = spring.system();
  const Path raw = predictor.raw_path(0);
  const Eigen::ArrayXd t = Eigen::ArrayXd::LinSpaced(200, 0, pi / 2e3),
                       sine = 1.5e-3 * (2e3 * t).sin();
  const double error =
      (t.unaryExpr([&](double at) { return raw.at(at).u; }) - sine).matrix().norm() /
      sine.matrix().norm();
  EXPECT_NEAR(predictor.summary(0, system).contact_time * 2e3 / pi, 1, error / 30);
  EXPECT_LT(error, 1e-2);
  EXPECT_NEAR(estimate / error, 1, 0.25);

  // The quick summary is that of the curve, searched at a thousand knots.
  for (const LawCase& each : unseen_laws(5, 300)) {
    if (!(predictor.predict({&each, 1})[0].error_estimate < 1e-2)) continue;
    const System own = each.system();
    const Summary quick = predictor.summary(0, own);
    Path path = predictor.path(0);
    EXPECT_NEAR(Response(own, path, std::nullopt).end() / quick.contact_time, 1, 1e-8);
    path.knots.resize(1000);
    for (int i = 0; i < 1000; ++i) path.knots[i] = grid_time(quick.contact_time, i, 1000);
    const Summary slow = Response(own, path, quick.contact_time).summary();
    EXPECT_NEAR(quick.peak_displacement / slow.peak_displacement, 1, 1e-6);
    EXPECT_NEAR(quick.peak_force / slow.peak_force, 1, 1e-6);
  }
}

HAILPINN_ON_CPU_AND_GPU(DeepOnets);

}  // namespace
}  // namespace hailpinn
