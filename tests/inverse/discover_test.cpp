#include "inverse/discovery/discover.hpp"

#include "base/random.hpp"
#include "estimation/linearised.hpp"
#include "fixture.hpp"
#include "inverse/discovery/lasso.hpp"
#include "inverse/shooting/refine.hpp"
#include "inverse/starts/methods.hpp"

namespace hailpinn {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

const Truth kDuffing{{Law{{"v", 0.2}, {"u", 0.2}, {"u3", 1}}}, {{0, 2, 30}}};
const Synthetic kDisplacement{.samples = 3000, .channels = {Channel::displacement}, .noise = 0.1};

Problem with_library(const Truth& truth, const Synthetic& synthetic, uint64_t seed) {
  std::vector<Unknown> library;
  for (const Term term : term_library(false)) library.push_back({term});
  return make_problem(truth, synthetic, library, seed);
}

void expect_found(const Truth& truth, const Synthetic& synthetic, uint64_t seed) {
  const Discovery found = discover(with_library(truth, synthetic, seed));
  for (Term term = 0; term < kTermCount; ++term) {
    EXPECT_EQ(found.chosen.system.law.has(term), truth.system.law.has(term))
        << kTerms[term].name << ", seed " << seed;
  }
  expect_consistent(found.chosen, truth);
  EXPECT_EQ(found.candidates.size(), 5);
  EXPECT_TRUE(std::ranges::is_sorted(found.candidates, {}, &Candidate::extra_bits));
}

TEST(Lasso, EveryKnotMeetsTheConditionsOfTheOptimum) {
  Random random(1, Purpose::data);
  for (int trial = 0; trial < 50; ++trial) {
    MatrixXd data(20, 9);
    for (double& value : data.reshaped()) value = random.normal();
    // Correlated columns make coefficients leave the path, too.
    for (int j = 1; j < 9; ++j)
      data.col(j) += 1.5 * data.col(j - 1).normalized() * data.col(j).norm();
    const MatrixXd all = data.transpose().lazyProduct(data), gram = all.topLeftCorner(8, 8);
    const VectorXd moments = all.col(8).head(8);
    const auto path = lasso_path(gram, moments);
    EXPECT_EQ(path.back().penalty, 0);
    for (const auto& [penalty, x] : path) {
      const VectorXd slopes = moments - gram.lazyProduct(x);
      for (int j = 0; j < 8; ++j)
        EXPECT_NEAR(slopes[j], x[j] == 0 ? 0 : std::copysign(penalty, x[j]),
                    1e-8 + (x[j] == 0 ? penalty : 0));
    }
  }
}

TEST(Linearised, ForeseesTheFitWithACoefficientHeld) {
  const Problem problem = blind(kDuffing, kDisplacement);
  const hailpinn::Setup setup(problem, Reading::plain);
  History history;
  const Estimate best = refine(setup, regress(setup, 1, history), nullptr).estimate;
  const double held = best.coefficients[0] + 0.01;
  const auto forecast =
      Linearised(by_shooting(setup, best)).hold({held, Linearised::kFree, Linearised::kFree});
  Calibration at = by_shooting(setup, best);
  const double least = OutputError(at).rows().squaredNorm();
  at.values[0] = at.parameters[0].lower = at.parameters[0].upper = held;
  OutputError problem_held(at);
  EXPECT_NEAR((minimise(problem_held, nullptr).cost - least) / forecast.rise, 1, 0.05);
  EXPECT_NEAR(problem_held.calibration().values[1], forecast.values[1], 1e-3);
}

TEST(Discover, FindsDuffingInANoisyDisplacement) {
  for (uint64_t seed = 1; seed <= 5; ++seed) expect_found(kDuffing, kDisplacement, seed);
}

TEST(Discover, AddsNothingForCleanRecordsOrCorrelatedNoise) {
  expect_found(kDuffing, {}, 1);
  Synthetic coloured = kDisplacement;
  coloured.correlation = 0.8;
  for (uint64_t seed = 1; seed <= 3; ++seed) expect_found(kDuffing, coloured, seed);
}

TEST(Discover, TellsHertzFromThePolynomial) {
  const std::vector<Shot> shots{{0, 0.5}, {0, 2}, {0, 6}, {0, 23}};
  const System hertz{Law{{"hertz", 3e7}, {"hertz_v", 1e6}}, Contact::unilateral};
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    expect_found({hertz, shots}, {.noise = 0.01}, seed);
    expect_found({substrate("soft"), shots}, {.noise = 0.01}, seed);
  }
}

TEST(Discover, FindsAPendulumWithDrag) {
  expect_found({{Law{{"v_abs_v", 0.05}, {"sin_u", 9}}}, {{2, 0, 20}}},
               {.samples = 1000, .noise = 0.02, .known_start = false, .known_offsets = false}, 1);
}

TEST(Discover, KeepsATermWhoseBoundsExcludeZero) {
  auto terms = unknown({"v", "u", "u3", "u4", "u2"});
  terms[3].lower = 1e-4;
  const Discovery found = discover(make_problem(kDuffing, kDisplacement, terms, 1));
  for (const Candidate& candidate : found.candidates)
    EXPECT_THAT(candidate.terms, testing::Contains(find_term("u4")));
  EXPECT_FALSE(found.chosen.system.law.has(find_term("u2")));
}

}  // namespace
}  // namespace hailpinn
