// The LibTorch back end against the fused one: on the CPU, and on a GPU where there is one.

#include <gmock/gmock.h>

#include "device/batch.hpp"
#include "device/cross_check.hpp"
#include "forward/surrogate.hpp"
#include "forward/train.hpp"
#include "inverse/identify.hpp"
#include "kernels/descent.hpp"
#include "physics/newmark.hpp"
#include "systems.hpp"
#include "torch_fixture.hpp"

namespace hailpinn {
namespace {

class Torch : public OnTorch {
 protected:
  // All in one batch, and each alone on the fused kernels. Rounding differs, and training magnifies
  // that, so the histories are short.
  void expect_same_training(const std::vector<TrainingJob>& jobs, double share) {
    std::vector<Trained> batched(jobs.size());
    run_batch(*engine, static_cast<int>(jobs.size()), [&](int i, Device& device) {
      TrainingJob job = jobs[i];
      job.device = &device;
      batched[i] = train(job);
    });
    for (size_t i = 0; i < jobs.size(); ++i) {
      SCOPED_TRACE(i);
      const Trained alone = train(jobs[i]);
      const auto &expected = alone.history.losses(), &losses = batched[i].history.losses();
      ASSERT_EQ(losses.size(), expected.size());
      for (size_t step = 0; step < losses.size(); ++step)
        ASSERT_NEAR(losses[step], expected[step], share * expected[step]) << step;
      const Window &ours = batched[i].model.windows[0], &theirs = alone.model.windows[0];
      EXPECT_TRUE(ours.hidden.isApprox(theirs.hidden, share));
      EXPECT_TRUE(ours.heads.isApprox(theirs.heads, share));
    }
  }
};

TrainingJob impact(std::string_view name, const Recipe& recipe, uint64_t seed) {
  return {substrate(name, 100, Contact::bonded),
          {0, 2, 6, name == "soft" ? 2.4e-3 : 4.8e-4},
          recipe,
          seed};
}

TEST_P(Torch, FollowsThePublishedRecipeOverSeedsAndSubstrates) {
  Recipe recipe = published_recipe();
  recipe.epochs = 10;
  expect_same_training(
      {impact("soft", recipe, 1), impact("soft", recipe, 2), impact("hard", recipe, 1)}, 1e-3);
}

TEST_P(Torch, TakesAdamsStepsAloneAtAnySizeAndForEveryTerm) {
  std::vector<TrainingJob> jobs;
  Recipe recipe = published_recipe();
  recipe.speeds = 3;
  recipe.times = 15;
  for (const auto& [width, depth] : {std::pair{5, 1}, {32, 2}, {33, 4}, {100, 2}}) {
    std::tie(recipe.width, recipe.depth) = std::tie(width, depth);
    recipe.activation = depth == 2 ? Activation::swish : Activation::tanh;
    recipe.built_in_start = width % 2 == 0;
    for (const int epochs : {5, 8}) {
      recipe.epochs = epochs;
      jobs.push_back(impact("soft", recipe, epochs));
    }
  }
  // Past a change of the data's weight and a check, and so over three rounds on the device.
  recipe = {Architecture::separable, Optimiser::adam, 8, 2, Activation::tanh, Precision::float32};
  recipe.epochs = 220;
  recipe.weighting = Weighting::balanced;
  System system{.load = {.shape = Load::Shape::harmonic, .frequency = 1}};
  system.law.coefficients.fill(0.5);
  for (const Term term : {kHysteresisTerm, kPotentialTerm, kDissipationTerm})
    system.law.forget(term);
  jobs.push_back({system, {0.5, 1, 1, 1}, recipe, 1, [](double, double) {
                    return std::vector<Observation>{{0.2, 0.6}, {0.5, 0.7}};
                  }});
  expect_same_training(jobs, 1e-3);
}

TEST_P(Torch, FollowsEveryOptimiserAndOption) {
  std::vector<TrainingJob> jobs;
  for (const auto optimiser : {Optimiser::adam, Optimiser::lbfgs, Optimiser::levenberg_marquardt}) {
    for (const auto architecture : {Architecture::dense, Architecture::separable}) {
      Recipe recipe{architecture, optimiser, 7, 2};
      recipe.speeds = 3;
      recipe.times = 20;
      recipe.epochs = 12;
      for (const uint64_t seed : {1, 2}) jobs.push_back(impact("soft", recipe, seed));
      jobs.push_back({hysteretic(), {0, 0.5, 1, 0.2}, recipe});

      recipe.activation = Activation::swish;
      recipe.built_in_start = false;
      recipe.weighting = Weighting::balanced;
      recipe.width = 12;  // more weights than rows
      jobs.push_back({ringing(), {1, 0, 1, 0.05}, recipe, 1, [](double, double) {
                        return std::vector<Observation>{{0.01, 0.8}, {0.02, 0.4}};
                      }});
    }
  }
  expect_same_training(jobs, 1e-6);
}

TEST_P(Torch, ReachesTheToleranceWithEachMemberStoppingForItself) {
  const Recipe recipe{
      .architecture = Architecture::dense, .width = 8, .depth = 2, .speeds = 6, .tolerance = 1e-4};
  std::array<long, 3> steps{};
  run_batch(*engine, steps.size(), [&](int i, Device& device) {
    TrainingJob job = impact("soft", recipe, i + 1);
    job.device = &device;
    const Trained trained = train(job);
    steps[i] = trained.history.steps();
    EXPECT_LE(relative_l2(Surrogate(trained.model).respond(5, job.family.duration),
                          solve_newmark(job.system, job.family.shot(5), 20'000), 200),
              1e-4);
  });
  EXPECT_NE(std::ranges::min(steps), std::ranges::max(steps));
}

Problem noisy_impact(uint64_t seed) {
  const System truth = substrate("soft");
  const Response response = solve_newmark(truth, {0, 6}, 2000);
  Record record{.signals = {{Channel::displacement, {}, 0}}, .u0 = 0, .v0 = 6};
  Random random(seed, Purpose::data);
  for (int i = 0; i < 100; ++i) {
    const double t = record.time.emplace_back(grid_time(response.end(), i, 100));
    record.signals[0].values.push_back(response.state(t).u + 1e-6 * random.normal());
  }
  Problem problem{.unknown = {{find_term("u")}, {find_term("u3")}}, .records = {record}};
  problem.system.contact = Contact::unilateral;
  return problem;
}

TEST_P(Torch, FollowsTheTwoPhaseMethodOverNoiseReplicates) {
  const auto estimates = [](int i, Device* device) {
    const auto form = i < 2 ? TwoPhaseOptions::Form::weak : TwoPhaseOptions::Form::strong;
    const TwoPhaseOptions options{12, 2, 200, 2, 50, 0.1, form, device};
    const auto found =
        identify(noisy_impact(i), {.method = Method::two_phase, .two_phase = options});
    return std::array{found.terms[0].estimate, found.terms[1].estimate};
  };
  std::array<std::array<double, 2>, 3> batched{};
  run_batch(*engine, 3, [&](int i, Device& device) { batched[i] = estimates(i, &device); });
  for (int i = 0; i < 3; ++i) {
    const auto alone = estimates(i, nullptr);
    for (int j = 0; j < 2; ++j) EXPECT_NEAR(batched[i][j] / alone[j], 1, 1e-3);
  }
}

// Spoils what a sound engine gives for one operation.
struct Faulty final : Engine {
  Engine& sound;
  Request::Operation spoiled;

  Faulty(Engine& sound, Request::Operation spoiled) : sound(sound), spoiled(spoiled) {}
  [[nodiscard]] std::string name() const override { return "faulty"; }
  [[nodiscard]] int cores() const override { return 1; }
  std::unique_ptr<Learner> learner(const NetworkSpec&) override { return nullptr; }
  bool serve(std::span<Request* const> requests) override {
    const bool served = sound.serve(requests);
    for (const Request* request : requests) {
      if (request->operation != spoiled) continue;
      if (request->descent) request->descent->adam.costs[2] *= 1.02;
      if (request->by_readouts) request->by_readouts[0] = NAN;
      if (request->wanted) *request->wanted *= 1.02;
    }
    return served;
  }
};

TEST_P(Torch, ADeviceThatDiffersFromTheCpuIsNotTrusted) {
  using enum Request::Operation;
  for (const auto& [optimiser, spoiled] : {std::pair{Optimiser::adam, descend},
                                           {Optimiser::lbfgs, gradient},
                                           {Optimiser::levenberg_marquardt, multiply}}) {
    Recipe recipe{Architecture::dense, optimiser, 8, 2, Activation::tanh, Precision::float32};
    recipe.epochs = 5;
    Faulty faulty(*engine, spoiled);
    const auto job = [&](int i, Device& device) {
      TrainingJob placed = impact("soft", recipe, i);
      placed.device = &device;
      train(placed);
    };
    EXPECT_THAT(
        [&] { run_batch(faulty, 2, job); },
        testing::ThrowsMessage<DeviceFault>(testing::HasSubstr("faulty cannot be trusted")));
    EXPECT_NO_THROW(run_batch(*engine, 2, job));
  }
}

HAILPINN_ON_CPU_AND_GPU(Torch);

}  // namespace
}  // namespace hailpinn
