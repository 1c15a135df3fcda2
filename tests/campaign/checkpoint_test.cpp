#include <gtest/gtest.h>

#include "base/interrupt.hpp"
#include "campaign/work.hpp"

namespace hailpinn {
namespace {

struct Sittings {
  Result result;
  int count = 0;
  int steps = 0;  // of the optimiser, in all sittings
};

// A training that is interrupted after so many steps.
struct Interrupting final : Plan {
  std::unique_ptr<Plan> training;
  int left;
  int& steps;

  Interrupting(std::unique_ptr<Plan> plan, int length, int& count)
      : training(std::move(plan)), left(length), steps(count) {}
  [[nodiscard]] Needs needs() const override { return training->needs(); }
  void run(Result& result, RunContext& context) override {
    context.checkpoint.save = [this, save = context.checkpoint.save](const auto& state) {
      if (left-- == 0) {
        save(state);
        throw Interrupted();
      }
      ++steps;
    };
    training->run(result, context);
  }
};

// Trains until done, and is interrupted after every so many steps.
Sittings train_in_sittings(const std::string& keys, int length) {
  Sittings sittings;
  Task train = *builtin_tasks().find("train");
  train.plan = [&, plan = train.plan](const Settings& settings, InputFiles& files) {
    return std::make_unique<Interrupting>(plan(settings, files), length, sittings.steps);
  };
  const TaskRegistry tasks({train});
  const Study study = parse_study(
      tasks.keys(),
      "task = 'train'\nsystem.preset = 'soft'\ntrain.collocation = 'adaptive'\n" + keys, {"study"});
  const CheckpointFolder folder(testing::TempDir() + std::to_string(getpid()));
  InputFiles files;
  do {
    Worker worker(tasks, study, files, {.checkpoints = folder});
    sittings.result = worker.perform({{0}, {1}}).runs.at(0).packed.unpack().result;
  } while (++sittings.count < 100 && sittings.result.status == Status::failed);
  folder.remove_all();
  return sittings;
}

class Checkpoints : public testing::TestWithParam<const char*> {};

TEST_P(Checkpoints, ATrainingRepeatsNoStepAndEndsWithTheSameBits) {
  const Sittings whole = train_in_sittings(GetParam(), -1);
  const Sittings broken = train_in_sittings(GetParam(), whole.steps / 13);
  EXPECT_GE(broken.count, 13);
  EXPECT_EQ(broken.steps, whole.steps);
  ASSERT_EQ(broken.result.arrays.size(), whole.result.arrays.size());
  ASSERT_FALSE(whole.result.arrays.empty());
  for (size_t i = 0; i < whole.result.arrays.size(); ++i) {
    EXPECT_TRUE(to_json(broken.result.arrays[i].values) == to_json(whole.result.arrays[i].values))
        << whole.result.arrays[i].path;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Optimisers, Checkpoints,
    testing::Values("train.optimiser = 'adam'\ntrain.epochs = 2500\n"
                    "data = { samples = 12, weighting = 'balanced' }",
                    "train.optimiser = 'lbfgs'\ntrain.epochs = 700",
                    "train.epochs = 60\ndata = { samples = 12, weighting = 'cross-validated' }",
                    "train.architecture = 'dense'\ntrain.tolerance = 1e-3"));

}  // namespace
}  // namespace hailpinn
