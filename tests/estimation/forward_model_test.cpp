// A model that has nothing to do with an oscillator, and whose statistics have closed forms.

#include <gtest/gtest.h>

#include <numbers>

#include "base/random.hpp"
#include "base/statistics.hpp"
#include "estimation/bootstrap.hpp"
#include "estimation/change.hpp"
#include "estimation/covariance.hpp"
#include "estimation/fit.hpp"
#include "estimation/prediction_band.hpp"
#include "estimation/profile.hpp"
#include "estimation/shot_design.hpp"

namespace hailpinn {
namespace {

constexpr int kSensors = 6, kHarmonics = 60, kSamples = 400;
constexpr double kNoise = 0.1;
// The harmonics are orthogonal to each other and to the offsets.
const double kSd = kNoise / std::sqrt(kSensors * kSamples / 2.0);

// Each sensor reads gain x the sum of p[j] cos((j + 1) t), a little later than the one before.
class Harmonics final : public ForwardModel {
 public:
  explicit Harmonics(double gain, double gain_sd = 0) : gain_(gain), gain_sd_(gain_sd) {}

  [[nodiscard]] RecordLayout layout(size_t, const FittedRecord&) const override {
    return {{{.count = kSamples}}};
  }

  bool evaluate(Values parameters, size_t, const FittedRecord& record, std::span<double> outputs,
                std::span<Rows<double>> jacobians) const override {
    for (int row = 0; row < kSensors * kSamples; ++row) {
      const int sensor = row / kSamples;
      const auto turn = std::polar(1.0, record.time[row % kSamples] + sensor);
      auto wave = gain_ * turn;
      outputs[row] = 0;
      for (int j = 0; j < kHarmonics; ++j, wave *= turn) {
        outputs[row] += parameters[j] * wave.real();
        if (!jacobians.empty()) jacobians[0](row, j) = wave.real();
      }
    }
    return true;
  }

  [[nodiscard]] std::string failure_message() const override { return "never"; }

  // The sum of the first two.
  [[nodiscard]] std::vector<DerivedQuantity> derive(Values parameters, size_t,
                                                    const FittedRecord&) const override {
    std::vector<double> gradient{1, 1};
    gradient.resize(kHarmonics);
    return {{parameters[0] + parameters[1], gradient}};
  }

  [[nodiscard]] std::vector<SystematicError> systematic_errors(
      const Calibration& at) const override {
    if (gain_sd_ == 0) return {};
    return {{1, [&](double deviations) {
               Calibration shifted = at;
               shifted.model = std::make_shared<Harmonics>(gain_ + deviations * gain_sd_);
               return shifted;
             }}};
  }

 private:
  double gain_, gain_sd_;
};

struct AnyModel : testing::Test {
  std::vector<double> time, signals = std::vector<double>(kSensors * kSamples);
  Calibration truth{std::make_shared<Harmonics>(1)}, found;

  AnyModel() {
    for (int i = 0; i < kSamples; ++i) time.push_back(2 * std::numbers::pi * i / kSamples);
    for (int j = 0; j < kHarmonics; ++j) {
      truth.parameters.push_back({"p" + std::to_string(j)});
      truth.values.push_back(1.0 / (j + 1));
    }
    FittedRecord& record = truth.records.emplace_back(time, time[1]);
    truth.model->evaluate(truth.values, 0, record, signals, {});
    Random random(1, Purpose::noise);
    for (double& value : signals) value += 3 + kNoise * random.normal();
    for (int c = 0; c < kSensors; ++c)
      record.sensors.push_back(
          {Values(signals).subspan(c * kSamples, kSamples), 1, 3, true, kNoise});
    found = truth;
    found.values.assign(kHarmonics, 0);
    for (Sensor& sensor : found.records[0].sensors) sensor.offset = 0;
  }
};

TEST_F(AnyModel, IsFittedWithEveryKindOfInterval) {
  signals[7] = kNotKnown;
  ASSERT_TRUE(fit(found, nullptr).converged);
  Covariance covariance(found, true);
  for (int j = 0; j < kHarmonics; ++j) {
    const ParameterResult result = assess_parameter(covariance, j, found.values[j]);
    EXPECT_NEAR(result.estimate, truth.values[j], 4 * kSd);
    EXPECT_NEAR(result.sd, kSd, 0.05 * kSd);
  }
  const SensorResult last = assess_sensor(covariance, covariance.rows(), 0, kSensors - 1);
  EXPECT_NEAR(last.offset.sd, kNoise / std::sqrt(kSamples), 5e-4);
  EXPECT_NEAR(last.offset.estimate, 3, 4 * last.offset.sd);
  EXPECT_NEAR(assess_derived(covariance, found.values, 0)[0].sd, std::sqrt(2) * kSd, 0.07 * kSd);
  EXPECT_NEAR(profile(covariance, 50).high - found.values[50], 1.96 * kSd, 0.1 * kSd);
}

TEST_F(AnyModel, APriorCountsAsOneMoreMeasurement) {
  fit(found, nullptr);
  const double alone = found.values[0], sd = Covariance(found, false).sd(0);
  found.parameters[0].prior = {alone + 2 * sd, sd};
  fit(found, nullptr);
  EXPECT_NEAR(found.values[0], alone + sd, 0.02 * sd);
  EXPECT_NEAR(Covariance(found, false).sd(0), sd / std::sqrt(2), 0.01 * sd);

  std::vector<std::vector<double>> replicates(200);
  for (int i = 0; auto& each : replicates) each = replicate(found, Resampling::parametric, 1, i++);
  const auto spread = [&](int j) {
    return bootstrap_interval(replicates, [j](Values each) { return each[j]; }).sd / sd;
  };
  EXPECT_NEAR(spread(0), std::sqrt(0.5), 0.1);
  EXPECT_NEAR(spread(1), 1, 0.15);
  EXPECT_NEAR(spread(kHarmonics), std::sqrt(1.5), 0.18);
}

TEST_F(AnyModel, ASystematicErrorAddsInQuadrature) {
  found.model = std::make_shared<Harmonics>(1, 0.01);
  fit(found, nullptr);
  Covariance covariance(found, false);
  covariance.add_systematic_errors();
  EXPECT_NEAR(covariance.sd(0), std::hypot(kSd, 0.01), 1e-4);
  EXPECT_NEAR(assess_derived(covariance, found.values, 0)[0].sd,
              std::hypot(std::sqrt(2) * kSd, 0.015), 2e-4);
}

TEST_F(AnyModel, ShotsAreDesigned) {
  const auto simulate = [&](Values speeds) {
    Calibration shot = truth;
    shot.model = std::make_shared<Harmonics>(speeds[0]);
    return shot;
  };
  const std::vector speeds{1.0, 4.0, 2.0};
  const ShotDesign design({simulate}, Criterion::worst, speeds);
  EXPECT_EQ(design.propose(2), std::vector({1, 1}));
  EXPECT_NEAR(design.score(design.propose(2)), kHarmonics * kSd / 4 / std::sqrt(2), 1e-9);
}

TEST_F(AnyModel, ABandHoldsAHealthyRecord) {
  const auto bands = prediction_bands(truth, Eigen::MatrixXd(kHarmonics, 0), 0.01);
  ASSERT_EQ(bands.size(), kSensors);
  for (int row = 0; const double value : signals) {
    const auto& [low, high] = bands[row / kSamples];
    const int i = row++ % kSamples;
    EXPECT_TRUE(low[i] < value && value < high[i]);
    // The normal distribution passes 4.60 with a chance of 0.01 / 2,400, counting both sides.
    EXPECT_NEAR((high[i] - low[i]) / 2, 4.60 * kNoise, 1e-3);
  }
}

TEST(Change, OfAGroupIsItsWeightedMeanShare) {
  const Eigen::Vector3d before(2, 4, 1), after(1.8, 3.6, 1);
  const Change change(before, Eigen::MatrixXd::Zero(3, 1), after,
                      1e-4 * Eigen::MatrixXd::Identity(3, 3), Eigen::Vector3d(1, 1, 0), 0);
  const Change::Solution best = change.solve(Eigen::VectorXd::Zero(1));
  EXPECT_NEAR(best.changes[0], -0.1, 1e-9);
  EXPECT_NEAR(best.remainder, 0, 1e-9);
  EXPECT_NEAR(change.interval(best, 0, 2).high, -0.1 + 2 * 0.01 / std::sqrt(20), 1e-9);
}

TEST(Quantile, PutsTheIthOfNAtIOverNPlusOne) {
  const std::vector<double> sorted{1, 2, 4, kInfinity};
  EXPECT_DOUBLE_EQ(quantile(sorted, 0.4), 2);
  EXPECT_DOUBLE_EQ(quantile(sorted, 0.5), 3);
  EXPECT_EQ(quantile(sorted, 0.01), 1);
  EXPECT_EQ(quantile(sorted, 0.7), kInfinity);
}

}  // namespace
}  // namespace hailpinn
