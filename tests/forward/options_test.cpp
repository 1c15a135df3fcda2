#include <gtest/gtest.h>

#include "forward/checks.hpp"
#include "kernels/block_normal.hpp"
#include "learn/initial_weights.hpp"

namespace hailpinn {
namespace {

using Eigen::VectorXd;

const Family kPaper{0, 2, 6, 2.4e-3, {2, 3, 4, 6}};

Trained train_soft(const Recipe& recipe, const Family& family = kPaper) {
  return train({substrate("soft", 0, Contact::bonded), family, recipe});
}

// Samples of the reference solution over the first `share` of the duration.
DataSource samples(const System& system, const Family& family, int count, double share) {
  return [=](double v0, double) {
    const Response truth = solve_adaptive(system, family.shot(v0));
    std::vector<Observation> data(count);
    for (int i = 0; i < count; ++i) {
      const double t = share * truth.end() * (i + 1) / count;
      data[i] = {t, truth.state(t).u};
    }
    return data;
  };
}

TEST(WindowProblem, JacobianAndGradientMatchDifferences) {
  System system = hysteretic();
  system.law.coefficients[find_term("u3")] = 500;
  Random random(1, Purpose::weights);
  for (const auto architecture : {Architecture::separable, Architecture::dense}) {
    for (const bool built_in : {true, false}) {
      const Recipe recipe{
          .architecture = architecture, .width = 5, .depth = 2, .built_in_start = built_in};
      WindowProblem problem(system, recipe,
                            {{0.2, {0.1, 1, 0.01}, 0, 0.1, 0.2, 0.5, {{0.03, 0.1}}},
                             {0.9, {0, 2, 0}, 0, 0.2, 0.1, 0.5, {{0.1, 0.3}}}},
                            chebyshev_nodes(21));
      problem.set_hidden(glorot_hidden(recipe.shape(), random), false);
      problem.set_data_weight(3);
      const auto draw = [&] {
        return VectorXd::NullaryExpr(problem.unknowns.size(), [&] { return random.normal(); })
            .eval();
      };
      const VectorXd x = draw(), direction = draw();
      VectorXd rows(problem.layout().rows()), up = rows, down = rows, change = rows, gradient,
                                              sums = x;
      BlockNormal normal(problem.layout());
      problem.evaluate(x, rows, normal.jacobians());
      problem.evaluate(x + 1e-7 * direction, up, {});
      problem.evaluate(x - 1e-7 * direction, down, {});
      normal.multiply(direction, change);
      EXPECT_TRUE(change.isApprox((up - down) / 2e-7, 1e-6));
      EXPECT_NEAR(problem.gradient(x, gradient) / rows.squaredNorm(), 1, 1e-13);
      normal.multiply_transposed(rows, sums);
      EXPECT_TRUE(gradient.isApprox(2 * sums, 1e-12));
    }
  }
}

TEST(Options, EachVariantOfTheDefaultMeetsItsTolerance) {
  const std::vector<Recipe> recipes{{.width = 8},
                                    {.width = 32},
                                    {.depth = 2},
                                    {.activation = Activation::swish},
                                    {.precision = Precision::float32, .tolerance = 1e-4},
                                    {.built_in_start = false},
                                    {.collocation = Collocation::uniform},
                                    {.collocation = Collocation::adaptive},
                                    {.architecture = Architecture::dense, .width = 10, .depth = 3},
                                    {.optimiser = Optimiser::lbfgs, .tolerance = 1e-2}};
  for (const Recipe& recipe : recipes) {
    SCOPED_TRACE(&recipe - recipes.data());
    const Trained trained = train_soft(recipe);
    EXPECT_EQ(trained.shortfall, "");
    EXPECT_LE(worst_error(trained.model), *recipe.tolerance);
  }
}

TEST(Options, FourSpeedsAreFittedButNotTheGaps) {
  const Trained trained = train_soft({.discrete_speeds = true});
  EXPECT_LE(error_at(trained.model, 3), 1e-6);
  EXPECT_GT(error_at(trained.model, 5), 1e-4);
  EXPECT_NE(trained.shortfall, "");
}

TEST(Published, LearnsAndKnowsItsErrorWithEachOptimiser) {
  for (const auto& [optimiser, epochs] : {std::pair{Optimiser::adam, 4000},
                                          {Optimiser::lbfgs, 300},
                                          {Optimiser::levenberg_marquardt, 60}}) {
    SCOPED_TRACE(epochs);
    Recipe recipe = published_recipe();
    recipe.optimiser = optimiser;
    recipe.epochs = epochs;
    recipe.width = 32;
    if (optimiser == Optimiser::adam) {
      // On four speeds, the error would be that of the gaps, whatever the optimiser does.
      recipe.discrete_speeds = false;
      recipe.times = 80;
      recipe.collocation = Collocation::adaptive;
    }
    const Trained trained = train_soft(recipe);
    const double error = worst_error(trained.model);
    EXPECT_EQ(trained.history.steps(), epochs);
    EXPECT_LE(error, 0.1);
    EXPECT_NEAR(std::log10(trained.error_estimate / error), 0, 0.3);
  }
}

TEST(Data, PhysicsCarriesAFitBeyondItsSamples) {
  const Family family{0, 6, 6, 2.4e-3};
  TrainingJob job{substrate("soft", 0, Contact::bonded),
                  family,
                  {.architecture = Architecture::dense, .width = 10, .depth = 2, .epochs = 60}};
  job.data = samples(job.system, family, 9, 0.4);
  for (const auto weighting : {Weighting::fixed, Weighting::balanced, Weighting::cross_validated}) {
    job.recipe.weighting = weighting;
    const Trained trained = train(job);
    EXPECT_LE(worst_error(trained.model), 1e-3);
    if (weighting == Weighting::balanced) {
      EXPECT_NE(trained.data_weight, 1);
    }
  }
  job.recipe.physics = false;
  const Model contrast = train(job).model;
  Surrogate surrogate(contrast);
  const Observation seen = job.data(6, 0)[5];
  EXPECT_NEAR(surrogate.respond(6, family.duration).state(seen.t).u / seen.u, 1, 1e-3);
  EXPECT_GT(worst_error(contrast), 1e-2);
}

}  // namespace
}  // namespace hailpinn
