#include <gtest/gtest.h>

#include "base/random.hpp"
#include "decision/triage.hpp"
#include "decision/uncertain_law.hpp"
#include "estimation/spread.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

constexpr Term kLinear = find_term("u"), kCubic = find_term("u3");

// The two are eleven decades apart and correlated by -0.999.
MeasuredLaw two_terms() {
  return {{{{"u", 2}, {"u3", 3e11}}}, {kLinear, kCubic}, {1, -0.999e11, -0.999e11, 1e22}};
}

Spread spread_of(const std::function<double(const Law&)>& quantity) {
  const MeasuredLaw law = two_terms();
  const auto listed = [&](const VectorXd& change) -> VectorXd {
    Law each = law.system.law;
    for (int j = 0; j < change.size(); ++j) each.coefficients[law.terms[j]] += change[j];
    return VectorXd::Constant(1, quantity(each));
  };
  return propagate(covariance_of(law), law.degrees_of_freedom, listed, listed({}),
                   VectorXd::Zero(1), {20'000})[0];
}

TEST(Spread, IsExactForALinearQuantity) {
  const Spread sum = spread_of(
      [](const Law& law) { return law.coefficients[kLinear] + 1e-11 * law.coefficients[kCubic]; });
  const double sd = std::sqrt(2 - 2 * 0.999);
  EXPECT_NEAR(sum.interval().sd, sd, 1e-9);
  EXPECT_NEAR(sum.chance_above(5 + 4 * sd), 3.16712e-5, 1e-8);
}

TEST(Spread, FollowsASkewedQuantity) {
  const Spread grown =
      spread_of([](const Law& law) { return std::exp(law.coefficients[kLinear]); });
  EXPECT_NEAR(std::log(grown.interval().low), 2 - 1.96, 0.06);
  EXPECT_NEAR(std::log(grown.interval().high), 2 + 1.96, 0.06);
  EXPECT_NEAR(grown.chance_above(std::exp(3)), 0.1587, 0.01);
}

// Features that follow powers of the speed, with 0.2 % of noise.
std::vector<Features> batch(int count, Random& random) {
  std::vector<Features> records(count);
  for (Features& features : records) {
    const double speed = std::exp(random.uniform(0, 3));
    for (int f = 0; double& value : features)
      value = std::pow(speed, 0.1 * f++) * (1 + 0.002 * random.normal());
    features[kLoadingFeature] = speed;
  }
  return records;
}

TEST(Triage, HoldsItsLevelInBatchesOfAnySize) {
  Random random(1, Purpose::noise);
  for (const int count : {20, 50, 200, 4000}) {
    int flagged = 0;
    for (int done = 0; done < 4000; done += count) {
      for (const Screening& each : triage(batch(count, random), kLoadingFeature))
        flagged += each.p_value < 0.01;
    }
    EXPECT_GT(flagged, 15) << count;
    EXPECT_LT(flagged, 100) << count;
  }
}

TEST(Triage, FindsManyAlikeOutliersAndUnreadableRecords) {
  Random random(2, Purpose::noise);
  std::vector<Features> records = batch(400, random);
  for (int i = 0; i < 100; ++i) records[i][kPeakFeature] *= 1.03;
  records[0].fill(kNotKnown);
  const std::vector<Screening> found = triage(records, kLoadingFeature);
  for (int i = 0; i < 100; ++i) EXPECT_LT(found[i].p_value, 0.01) << i;
}

}  // namespace
}  // namespace hailpinn
