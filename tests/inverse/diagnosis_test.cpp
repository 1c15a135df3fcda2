#include <numbers>

#include "base/random.hpp"
#include "fixture.hpp"
#include "inverse/attempt.hpp"
#include "inverse/signal/load_spline.hpp"
#include "inverse/signal/spikes.hpp"

namespace hailpinn {
namespace {

using Series = std::vector<double>;

Series sampled(int count, Random& random, auto signal) {
  Series values;
  values.reserve(count);
  for (int i = 0; i < count; ++i) values.push_back(signal(i) + 0.01 * random.normal());
  return values;
}

TEST(Spikes, AreFoundAloneOrInPairsAndNothingElseIs) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed, Purpose::noise);
    const double rate = 0.02 + 2.8 * random.uniform();
    const auto wave = [&](int i) {
      return i < 100 ? 0 : std::exp(1 - i / 100.0) * std::sin(rate * (i - 100));
    };
    const auto jump = [](int i) { return i < 100 ? 0 : std::exp(10 - i / 10.0); };
    const auto corner = [](int i) { return std::max(1 - std::abs(i - 100) / 8.0, 0.0); };
    EXPECT_THAT(find_spikes(sampled(300, random, wave), 0.03), testing::IsEmpty()) << rate;
    EXPECT_THAT(find_spikes(sampled(300, random, jump), 0.03), testing::IsEmpty());
    EXPECT_THAT(find_spikes(sampled(300, random, corner), 0.03), testing::IsEmpty());
    Series hit = sampled(300, random, [](int i) { return std::sin(i / 50.0); });
    for (const int i : {0, 70, 71, 200}) hit[i] += i == 200 ? -0.6 : 0.8;
    EXPECT_THAT(find_spikes(hit, 0.03), testing::ElementsAre(0, 70, 71, 200));
  }
}

TEST(Misfit, IsSeldomSeenInWhiteNoiseAndAlwaysInALawThatLacksATerm) {
  const Truth truth{{Law{{"u", 90}, {"u3", 10}, {"v", 1}}}, {{1, 0, 3}}};
  int false_alarms = 0;
  for (uint64_t seed = 1; seed <= 200; ++seed) {
    Problem problem = make_problem(truth, {.noise = 0.01}, unknown({"u", "u3", "v"}), seed);
    false_alarms += best_attempt(problem, {Method::shooting}).misfit().clear;
    if (seed > 10) continue;
    problem.unknown = unknown({"u", "v"});
    EXPECT_GT(best_attempt(problem, {Method::shooting}).misfit().share, 0.01);
  }
  EXPECT_LE(false_alarms, 4);
}

TEST(LoadSpline, KeepsTheSizeOfASineOfSixSamplesACycle) {
  constexpr double kRate = std::numbers::pi / 3;
  Record record;
  for (int i = 0; i < 60; ++i) {
    record.time.push_back(i);
    record.load.push_back(std::sin(kRate * i));
  }
  const auto spline = load_spline(record.time, record);
  double overlap = 0;
  for (int i = 0; i < 600; ++i)
    overlap += (*spline)(27 + i / 100.0) * std::sin(kRate * (27 + i / 100.0));
  EXPECT_NEAR(overlap / 300, 1, 1e-4);
}

}  // namespace
}  // namespace hailpinn
